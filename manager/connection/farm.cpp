#include "connection/farm.h"

#include "connection/text.h"

namespace divvy::manager {

void Farm::sort() {
    std::vector<std::tuple<bool, QString, int, Session*>> keyed;
    for (const auto& [id, member] : members_) {
        const Computer& computer = member->session.computer();
        keyed.emplace_back(!computer.is_same_as({}), sort_text(computer.label()), id,
                           &member->session);
    }
    std::ranges::sort(keyed);
    sorted_.clear();
    for (const auto& each : keyed) sorted_.push_back(std::get<Session*>(each));
}

QString Farm::shown_name() const {
    return chosen_ == nullptr ? Tr::tr("All %1 computers").arg(size()) : chosen_->name();
}

bool Farm::shows(int id) const {
    return chosen_ == nullptr ? members_.contains(id) : chosen_->id() == id;
}

Session* Farm::find(int id) const {
    const auto found = members_.find(id);
    return found == members_.end() ? nullptr : &found->second->session;
}

Session* Farm::find(const Computer& computer) const {
    for (const auto& [id, member] : members_) {
        if (member->session.computer().is_same_as(computer)) return &member->session;
    }
    return nullptr;
}

ConfigEditor& Farm::editor_of(const Session& session) const {
    return members_.at(session.id())->editor;
}

Session& Farm::add(const Computer& computer) {
    Session* session = find(computer);
    if (session == nullptr) {
        ++last_id_;
        session = &(members_[last_id_] = std::make_unique<Member>(last_id_, workers_))->session;
        Q_EMIT added(session);
    }
    session->connect_to(computer);
    settle();
    return *session;
}

// Whatever shows the session lets go of it before it is destroyed.
void Farm::remove(Session& session) {
    const auto leaving = members_.extract(session.id());
    if (chosen_ == &session) chosen_ = nullptr;
    sort();
    members_.empty() ? static_cast<void>(add({})) : settle();
}

void Farm::choose(Session* session) {
    if (size() > 1 && std::exchange(chosen_, session) != session) settle();
}

void Farm::set_watched(bool is_watched) {
    is_watched_ = is_watched;
    for (const auto& [id, member] : members_) {
        const bool is_alone = &member->session == chosen_;
        member->session.set_pace({is_alone ? 1 : size(), is_watched});
    }
}

void Farm::settle() {
    sort();
    if (members_.size() == 1) chosen_ = &members_.begin()->second->session;
    set_watched(is_watched_);
    Q_EMIT changed();
}

Errand ordering(std::vector<std::string> calls) {
    return [calls = std::move(calls)](Session& session, const Done& done) {
        session.order(calls, done);
    };
}

void run_on(const Sessions& sessions, const Errand& errand,
            const std::function<void(const Session&, const Result<>&)>& report) {
    for (Session* session : sessions) {
        const Done done = [session, report](const Result<>& outcome) { report(*session, outcome); };
        session->is_connected() ? errand(*session, done) : done(refusal(session->trouble()));
    }
}

}  // namespace divvy::manager
