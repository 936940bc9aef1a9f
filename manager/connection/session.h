// The manager's session with one client. It connects and reconnects by itself.
#pragma once

#include <memory>

#include "connection/computers.h"
#include "connection/feed.h"

namespace divvy::manager {

class Session : public QObject {
    Q_OBJECT

public:
    enum class State { connecting, connected, unreachable, refused };
    using Answer = std::function<void(const Reply&)>;

    Session();

    void connect_to(const Computer& computer);

    const Computer& computer() const { return computer_; }
    State state() const { return state_; }
    bool is_connected() const { return state_ == State::connected; }
    bool was_connected() const { return was_connected_; }
    const QString& trouble() const { return trouble_; }  // why it is unreachable
    bool is_divvy() const { return is_divvy_; }

    const Mirror& client() const { return mirror_; }

    // `answer` is dropped if `asker` is gone by then.
    void ask(std::string call, QObject* asker, Answer answer);

    // For calls that only succeed or fail. The first failure is signalled.
    void order(const std::vector<std::string>& calls);

    // Brings the mirror up to date with what has been asked so far, and then says so.
    void catch_up(QObject* asker = nullptr, const std::function<void()>& then = {});

    void set_watched(bool is_watched);

Q_SIGNALS:
    void state_changed();
    void order_failed(const QString& cause);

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
    bool is_divvy_ = false;
    bool is_watched_ = true;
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
