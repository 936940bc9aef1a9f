// Starting a client on this computer. Divvy outlives the manager, and the demo does not.
#pragma once

#include <QPointer>
#include <QProcess>
#include <QTimer>

#include "connection/farm.h"

namespace divvy::manager {

class Launcher : public QObject {
    Q_OBJECT

public:
    explicit Launcher(Farm& farm);
    ~Launcher() override;

    // Among several computers, another port of this one is likely the end of a tunnel.
    bool may_start(const Session& session) const {
        return session.computer().is_same_as({}) ||
               (session.computer().is_local() && farm_.size() == 1);
    }

    // On the port that the session is trying.
    void start_client(Session& session);

    // Shows this computer, and starts its client as soon as it turns out that none answers there.
    void start_client_unless_running();

    // As a computer of its own, on a port that no real client wants.
    void start_demo();
    void end_demo();

    bool is_starting(const Session& session) const {
        return checks_.isActive() && awaited_ == &session;
    }

Q_SIGNALS:
    void failed(const QString& cause);
    // It has told its whole state.
    void started(divvy::manager::Session* session);

private:
    bool prepare(QProcess& client, const Computer& computer, const QStringList& flags);
    void await(Session& session);
    void check();
    void give_up(const QString& cause);
    void stop_demo();

    Farm& farm_;
    QPointer<Session> awaited_;
    QPointer<Session> demo_session_;
    QProcess demo_;
    QTimer checks_;
    QDeadlineTimer patience_;
    QString errors_file_;
};

}  // namespace divvy::manager
