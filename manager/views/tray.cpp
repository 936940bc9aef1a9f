#include "views/tray.h"

#include <QMenu>

#include "connection/text.h"
#include "models/plain_text.h"
#include "models/statuses.h"
#include "views/pages/activity_menus.h"
#include "views/widgets/theme.h"

namespace divvy::manager {

void bring_up(QWidget* window) {
    window->setWindowState(window->windowState() & ~Qt::WindowMinimized);
    window->show();
    window->raise();
    window->activateWindow();
}

QSystemTrayIcon* tray_icon(const Farm& farm, const Commands& commands, QWidget* window) {
    auto* const menu = new QMenu{window};
    menu->addAction(action(Tr::tr("&Open Divvy"), menu, [window] { bring_up(window); }));
    // With the window closed, nothing else says which computers the commands are for.
    auto* const subject = new QAction{menu};
    subject->setEnabled(false);
    for (const QList<QAction*>& group :
         {QList{subject} + commands.snoozes, commands.modes, {commands.quit}}) {
        menu->addSeparator();
        menu->addActions(group);
    }
    auto* const tray = new QSystemTrayIcon{window};
    tray->setContextMenu(menu);
    QObject::connect(tray, &QSystemTrayIcon::activated, window, [window](auto reason) {
        if (reason == QSystemTrayIcon::Trigger)
            window->isActiveWindow() ? window->hide() : bring_up(window);
    });
    follow_status(farm, tray, [&farm, tray, subject] {
        const Session* const one = farm.chosen();
        const QString name = farm.shown_name();
        subject->setText(caption(name));
        subject->setVisible(farm.size() > 1 || (one != nullptr && !one->computer().is_local()));

        const bool is_connected = is_any_connected(farm);
        const QString tip = !is_connected    ? Tr::tr("%1: not connected").arg(name)
                            : one == nullptr ? name
                                             : name + ": " + status_of(one->client()->status);
        if (tip == tray->toolTip()) return;
        tray->setToolTip(tip);
        const bool is_paused = one != nullptr && one->client()->status.pause_reason(false) != 0;
        tray->setIcon(app_icon(!is_connected || is_paused));
    });
    tray->show();
    return tray;
}

}  // namespace divvy::manager
