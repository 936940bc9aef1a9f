// Starting a client on this computer. It is no child of the manager, and outlives it.
#pragma once

#include <QTimer>

#include "connection/session.h"

namespace divvy::manager {

class Launcher : public QObject {
    Q_OBJECT

public:
    enum class Kind { client, demo };

    explicit Launcher(Session& session);

    // On the port that the session is trying.
    void start(Kind kind);
    bool is_starting() const { return checks_.isActive(); }

Q_SIGNALS:
    void failed(const QString& cause);

private:
    void check();
    void give_up(const QString& cause);

    Session& session_;
    QTimer checks_;
    QDeadlineTimer patience_;
    QString errors_file_;
};

}  // namespace divvy::manager
