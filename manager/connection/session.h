// The manager's session with one client. It connects and reconnects by itself.
#pragma once

#include <memory>

#include "connection/computers.h"
#include "connection/feed.h"

namespace divvy::manager {

using Done = std::function<void(const Result<>&)>;

class Session : public QObject {
    Q_OBJECT

public:
    enum class State { connecting, connected, unreachable, refused };
    using Answer = std::function<void(const Reply&)>;

    Session(int id, Workers& workers);

    int id() const { return mirror_.computer(); }

    void connect_to(const Computer& computer);

    const Computer& computer() const { return computer_; }
    State state() const { return state_; }
    bool is_connected() const { return state_ == State::connected; }
    bool was_connected() const { return was_connected_; }
    // By this manager, and not seen running since.
    bool is_shut_down() const { return is_shut_down_; }
    bool is_divvy() const { return is_divvy_; }
    bool is_demo() const { return computer_.is_demo || mirror_->config.is_demo; }
    QString name() const;

    // Why it is not connected, as a sentence.
    QString trouble() const;
    const QString& network_error() const { return trouble_; }

    const Mirror& client() const { return mirror_; }

    // `answer` is dropped if `asker` is gone by then.
    void ask(std::string call, QObject* asker, Answer answer);

    // For calls that only succeed or fail. `done` gets the first failure.
    void order(const std::vector<std::string>& calls, const Done& done);

    // Brings the mirror up to date with what has been asked so far, and then says so.
    void catch_up(QObject* asker = nullptr, const std::function<void()>& then = {});

    void shut_down();

    void set_pace(const Pace& pace);

Q_SIGNALS:
    void state_changed();

private:
    void attempt();
    void begin();
    void end(State state, const QString& trouble);
    void reread_edited_config();

    Computer computer_;
    State state_ = State::connecting;
    QString trouble_;
    int refusals_ = 0;
    bool was_connected_ = false;
    bool is_shut_down_ = false;
    bool is_divvy_ = false;
    Pace pace_;
    Workers& workers_;
    Mirror mirror_;
    // A slider's calls never queue behind a long list of tasks.
    Channel orders_;
    Channel feeds_;
    QString password_;
    std::unique_ptr<Feed> feed_;
    QTimer retry_;
    QTimer reread_;
};

}  // namespace divvy::manager
