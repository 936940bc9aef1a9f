// All the computers in the window, each with a session of its own, and which of them are shown.
#pragma once

#include <map>

#include "connection/config_editor.h"

namespace divvy::manager {

using Sessions = std::vector<Session*>;

class Farm : public QObject {
    Q_OBJECT

public:
    // This computer first, and then by name.
    const Sessions& all() const { return sorted_; }
    int size() const { return static_cast<int>(members_.size()); }

    // Null while all are shown together.
    Session* chosen() const { return chosen_; }
    Sessions shown() const { return chosen_ == nullptr ? all() : Sessions{chosen_}; }
    bool shows(int id) const;
    QString shown_name() const;

    // Each is null if there is none.
    Session* find(int id) const;
    Session* find(const Computer& computer) const;

    ConfigEditor& editor_of(const Session& session) const;

    // One that is there already is connected to afresh.
    Session& add(const Computer& computer);
    // This computer takes the place of the last one.
    void remove(Session& session);
    void choose(Session* session);

    void set_watched(bool is_watched);

    // Calls `handler` with the session that has signalled, whenever that was added.
    template <class Sender>
    void on(void (Sender::*signal)(), QObject* listener,
            const std::function<void(Session&)>& handler) const {
        const auto listen = [this, signal, listener, handler](Session* session) {
            connect(sender_in<Sender>(*session), signal, listener,
                    [handler, session] { handler(*session); });
        };
        for (Session* session : all()) listen(session);
        connect(this, &Farm::added, listener, listen);
    }

Q_SIGNALS:
    void added(divvy::manager::Session* session);
    // Of the computers that there are, or of those that are shown.
    void changed();

private:
    struct Member {
        Member(int id, Workers& workers) : session{id, workers} {}

        Session session;
        ConfigEditor editor{session};
    };

    template <class Sender>
    const Sender* sender_in(const Session& session) const {
        if constexpr (std::is_same_v<Sender, Mirror>) {
            return &session.client();
        } else if constexpr (std::is_same_v<Sender, ConfigEditor>) {
            return &editor_of(session);
        } else {
            return &session;
        }
    }

    void sort();
    void settle();

    Workers workers_;
    std::map<int, std::unique_ptr<Member>> members_;
    Sessions sorted_;
    Session* chosen_ = nullptr;
    int last_id_ = 0;
    bool is_watched_ = true;
};

// Something to do on one computer.
using Errand = std::function<void(Session&, const Done&)>;

Errand ordering(std::vector<std::string> calls);

// On all of them at once. `report` is called for each as it ends, and at once for one that is not
// connected.
void run_on(const Sessions& sessions, const Errand& errand,
            const std::function<void(const Session&, const Result<>&)>& report);

}  // namespace divvy::manager
