#include "views/tray.h"

#include <QMenu>

#include "connection/text.h"
#include "models/statuses.h"
#include "views/widgets/theme.h"

namespace divvy::manager {

QSystemTrayIcon* tray_icon(const Session& session, const Commands& commands, QWidget* window) {
    const Handler bring_up = [window] {
        window->setWindowState(window->windowState() & ~Qt::WindowMinimized);
        window->show();
        window->raise();
        window->activateWindow();
    };
    auto* const menu = new QMenu{window};
    menu->addAction(action(Tr::tr("&Open Divvy"), menu, bring_up));
    for (const QList<QAction*>& group : {commands.snoozes, commands.modes, {commands.quit}}) {
        menu->addSeparator();
        menu->addActions(group);
    }
    auto* const tray = new QSystemTrayIcon{window};
    tray->setContextMenu(menu);
    QObject::connect(tray, &QSystemTrayIcon::activated, window, [window, bring_up](auto reason) {
        if (reason == QSystemTrayIcon::Trigger)
            window->isActiveWindow() ? window->hide() : bring_up();
    });
    const Handler follow = [&session, tray] {
        const int reason = session.client()->status.of(Activity::computing).suspend_reason;
        const QString tip = !session.is_connected() ? Tr::tr("Divvy is not connected")
                            : reason != 0
                                ? Tr::tr("Divvy is paused, because %1").arg(suspension_text(reason))
                                : Tr::tr("Divvy is computing");
        if (tip == tray->toolTip()) return;
        tray->setToolTip(tip);
        tray->setIcon(app_icon(!session.is_connected() || reason != 0));
    };
    QObject::connect(&session, &Session::state_changed, tray, follow);
    QObject::connect(&session.client(), &Mirror::status_changed, tray, follow);
    follow();
    tray->show();
    return tray;
}

}  // namespace divvy::manager
