#include "views/pages/activity_menus.h"

#include <QActionGroup>

#include "connection/calls.h"
#include "connection/text.h"
#include "models/statuses.h"
#include "views/widgets/widgets.h"

namespace divvy::manager {
namespace {

void follow_status(Session& session, QObject* follower, const Handler& update) {
    QObject::connect(&session.client(), &Mirror::status_changed, follower, update);
    QObject::connect(&session, &Session::state_changed, follower, update);
    update();
}

}  // namespace

QMenu* mode_menu(Session& session, Activity activity, QWidget* parent) {
    const QString title =
        QStringList{Tr::tr("Computing: %1"), Tr::tr("GPUs: %1"), Tr::tr("Network: %1")}.at(
            static_cast<int>(activity));
    auto* const menu = new QMenu{parent};
    auto* const group = new QActionGroup{menu};
    for (const auto& [mode, text] : {std::pair{Mode::always, Tr::tr("Always")},
                                     {Mode::automatic, Tr::tr("As the preferences say")},
                                     {Mode::off, Tr::tr("Off")}}) {
        const std::string call = mode_call(activity, mode);
        group->addAction(action(text, menu, [&session, call] { session.order({call}); }))
            ->setCheckable(true);
    }
    menu->addActions(group->actions());
    follow_status(session, menu, [&session, activity, menu, group, title] {
        const ActivityStatus& status = session.client()->status.of(activity);
        menu->setTitle(title.arg(session.is_connected() ? status_of(status) : "–"));
        menu->menuAction()->setToolTip(suspension_text(status.suspend_reason));
        menu->menuAction()->setEnabled(session.is_connected());
        group->actions().at(static_cast<int>(status.mode) - 1)->setChecked(true);
    });
    return menu;
}

QAction* snooze_action(Session& session, Activity activity, QObject* parent) {
    auto* const snooze = new QAction{activity == Activity::gpu ? Tr::tr("Snooze GPUs for an hour")
                                                               : Tr::tr("Snooze for an hour"),
                                     parent};
    snooze->setCheckable(true);
    QObject::connect(snooze, &QAction::triggered, &session, [&session, activity](bool is_on) {
        session.order({snooze_call(activity, is_on ? std::chrono::hours{1} : Seconds{})});
    });
    follow_status(session, snooze, [&session, activity, snooze] {
        snooze->setChecked(session.client()->status.of(activity).snoozed_for > Seconds{0});
        snooze->setEnabled(session.is_connected());
    });
    return snooze;
}

}  // namespace divvy::manager
