#include "connection/session.h"

#include <QPointer>

#include "connection/calls.h"
#include "connection/text.h"

namespace divvy::manager {
namespace {

constexpr std::chrono::seconds pause_when_unreachable{1};
constexpr std::chrono::seconds pause_when_refused{10};
// An editor may save in more than one step.
constexpr std::chrono::milliseconds time_to_save{300};

}  // namespace

Session::Session(int id, Workers& workers)
    : workers_{workers}, mirror_{id}, orders_{workers.orders}, feeds_{workers.feeds} {
    retry_.setSingleShot(true);
    reread_.setSingleShot(true);
    connect(&retry_, &QTimer::timeout, this, &Session::attempt);
    connect(&reread_, &QTimer::timeout, this, &Session::reread_edited_config);
    connect(&mirror_, &Mirror::config_changed, this, [this] { reread_.start(time_to_save); });
    connect(&orders_, &Channel::opened, this,
            [this] { feeds_.open(computer_.host, computer_.port, password_); });
    connect(&feeds_, &Channel::opened, this, &Session::begin);
    for (Channel* channel : {&orders_, &feeds_}) {
        connect(channel, &Channel::lost, this,
                [this](const QString& cause) { end(State::unreachable, cause); });
        connect(channel, &Channel::refused, this, [this] {
            ++refusals_ < passwords_for(computer_).size() ? attempt() : end(State::refused, {});
        });
    }
}

void Session::connect_to(const Computer& computer) {
    computer_ = computer;
    was_connected_ = false;
    end(State::connecting, {});
    mirror_.clear();
    retry_.start(0);
}

QString Session::name() const {
    return is_demo() ? Tr::tr("The demo") : computer_.label();
}

QString Session::trouble() const {
    switch (state_) {
        case State::connecting: return Tr::tr("It has not answered yet.");
        case State::unreachable: return Tr::tr("It does not answer (%1).").arg(trouble_);
        case State::refused:
            return computer_.password ? Tr::tr("It refuses the password.")
                                      : Tr::tr("It wants its password.");
        case State::connected: break;
    }
    return {};
}

// The files are read each time, as a client that is starting has yet to write its password.
void Session::attempt() {
    password_ = passwords_for(computer_).value(refusals_);
    orders_.open(computer_.host, computer_.port, password_);
}

// A client that has restarted numbers its messages and notices afresh.
void Session::begin() {
    mirror_.clear();
    feed_ = std::make_unique<Feed>(feeds_, workers_.states, mirror_, pace_);
    connect(feed_.get(), &Feed::began, this, [this](bool is_divvy) {
        is_divvy_ = is_divvy;
        was_connected_ = true;
        is_shut_down_ = false;
        state_ = State::connected;
        Q_EMIT state_changed();
    });
}

void Session::end(State state, const QString& trouble) {
    feed_.reset();
    orders_.close();
    feeds_.close();
    refusals_ = 0;
    retry_.start(state == State::refused ? pause_when_refused
                                         : pause_when_unreachable + pace_.pause());
    if (state == state_ && trouble == trouble_ && state != State::connecting) return;
    state_ = state;
    trouble_ = trouble;
    Q_EMIT state_changed();
}

// The window shows only what is in force, so an edit has to be put in force to show up.
void Session::reread_edited_config() {
    // The client reports the file's errors with its next update.
    if (is_connected() && mirror_->config.is_edited)
        order({call_of("read_cc_config")}, [](const Result<>&) {});
}

void Session::ask(std::string call, QObject* asker, Answer answer) {
    orders_.call(std::move(call),
                 [asker = QPointer{asker}, answer = std::move(answer)](const Reply& reply) {
                     return [asker, answer, reply] {
                         if (!asker.isNull()) answer(reply);
                     };
                 });
}

void Session::order(const std::vector<std::string>& calls, const Done& done) {
    if (calls.empty()) return done({});
    const auto outcome = std::make_shared<Result<>>();
    for (const std::string& call : calls) {
        const Done then = &call == &calls.back() ? done : nullptr;
        ask(call, this, [this, outcome, then](const Reply& reply) {
            if (!reply && *outcome) *outcome = error_of(reply);
            if (!then) return;
            if (feed_) feed_->hurry();
            then(*outcome);
        });
    }
}

void Session::catch_up(QObject* asker, const std::function<void()>& then) {
    ask(call_of("get_gpus"), asker == nullptr ? this : asker, [this, then](const Reply& reply) {
        if (reply) mirror_.take(read_update(reply->root(), id()));
        if (feed_) feed_->hurry();
        if (then) then();
    });
}

// The client may close the connection before it answers.
void Session::shut_down() {
    is_shut_down_ = is_connected();
    ask(call_of("quit"), this, [](const Reply&) {});
}

void Session::set_pace(const Pace& pace) {
    pace_ = pace;
    if (feed_) feed_->set_pace(pace);
}

}  // namespace divvy::manager
