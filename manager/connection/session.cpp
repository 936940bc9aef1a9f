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

Session::Session() {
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

// The files are read each time, as a client that is starting has yet to write its password.
void Session::attempt() {
    password_ = passwords_for(computer_).value(refusals_);
    orders_.open(computer_.host, computer_.port, password_);
}

// A client that has restarted numbers its messages and notices afresh.
void Session::begin() {
    mirror_.clear();
    feed_ = std::make_unique<Feed>(feeds_, mirror_);
    feed_->set_watched(is_watched_);
    connect(feed_.get(), &Feed::began, this, [this](bool is_divvy) {
        is_divvy_ = is_divvy;
        was_connected_ = true;
        state_ = State::connected;
        Q_EMIT state_changed();
    });
}

void Session::end(State state, const QString& trouble) {
    feed_.reset();
    orders_.close();
    feeds_.close();
    refusals_ = 0;
    retry_.start(state == State::refused ? pause_when_refused : pause_when_unreachable);
    if (state == state_ && trouble == trouble_ && state != State::connecting) return;
    state_ = state;
    trouble_ = trouble;
    Q_EMIT state_changed();
}

// The window shows only what is in force, so an edit has to be put in force to show up.
void Session::reread_edited_config() {
    if (is_connected() && mirror_->config.is_edited) order({call_of("read_cc_config")});
}

void Session::ask(std::string call, QObject* asker, Answer answer) {
    orders_.call(std::move(call),
                 [asker = QPointer{asker}, answer = std::move(answer)](const Reply& reply) {
                     return [asker, answer, reply] {
                         if (!asker.isNull()) answer(reply);
                     };
                 });
}

void Session::order(const std::vector<std::string>& calls) {
    const auto has_failed = std::make_shared<bool>(false);
    for (const std::string& call : calls) {
        ask(call, this, [this, has_failed, is_last = &call == &calls.back()](const Reply& reply) {
            if (!reply && !std::exchange(*has_failed, true)) Q_EMIT order_failed(qt(reply.error()));
            if (is_last && feed_) feed_->hurry();
        });
    }
}

void Session::catch_up(QObject* asker, const std::function<void()>& then) {
    ask(call_of("get_gpus"), asker == nullptr ? this : asker, [this, then](const Reply& reply) {
        if (reply) mirror_.take(read_update(reply->root()));
        if (feed_) feed_->hurry();
        if (then) then();
    });
}

void Session::set_watched(bool is_watched) {
    is_watched_ = is_watched;
    if (feed_) feed_->set_watched(is_watched);
}

}  // namespace divvy::manager
