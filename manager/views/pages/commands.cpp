#include "views/pages/commands.h"

#include <QActionGroup>
#include <QApplication>
#include <QMenuBar>

#include "connection/calls.h"
#include "connection/enrolment.h"
#include "connection/text.h"
#include "models/plain_text.h"
#include "views/dialogs/computer_dialog.h"
#include "views/dialogs/editors.h"
#include "views/dialogs/join_dialog.h"
#include "views/pages/activity_menus.h"
#include "views/widgets/theme.h"

namespace divvy::manager {

Commands::Commands(Desk desk, QSettings& settings, QMainWindow* window)
    : QObject{window}, desk_{std::move(desk)}, settings_{settings}, window_{window} {
    QMenuBar* const bar = window->menuBar();
    add_file_menu(bar->addMenu(Tr::tr("&File")));
    add_edit_menu(bar->addMenu(Tr::tr("&Edit")));
    view = bar->addMenu(Tr::tr("&View"));
    add_themes(view->addMenu(Tr::tr("&Theme")));
    view->addSeparator();
    add_activity_menu(bar->addMenu(Tr::tr("&Activity")));
    add_settings_menu(bar->addMenu(Tr::tr("Se&ttings")));
    bar->addMenu(Tr::tr("&Help"))->addAction(action(Tr::tr("&About Divvy"), this, [this] {
        show_properties(
            window_, Tr::tr("About Divvy"),
            {{Tr::tr("Divvy"),
              Tr::tr("A BOINC client that shares each GPU between science projects and you.")},
             {Tr::tr("Version"), qt(divvy_version)},
             {"Qt", qVersion()}});
    }));
    connect(&desk_.session, &Session::state_changed, this, [this] { review(); });
    connect(&desk_.client(), &Mirror::status_changed, this, [this] { review(); });
    connect(&desk_.editor, &ConfigEditor::history_changed, this, [this] { review(); });
    review();
}

QAction* Commands::client_command(const QString& text, const Handler& handler,
                                  const QKeySequence& keys) {
    return needing_client_.emplace_back(action(text, this, handler, keys));
}

Handler Commands::ordering(std::initializer_list<const char*> names) {
    std::vector<std::string> calls;
    for (const char* name : names) calls.push_back(call_of(name));
    return [this, calls] { desk_.session.order(calls); };
}

void Commands::review() {
    const bool is_connected = desk_.session.is_connected();
    const bool may_attach = is_connected && desk_.client()->status.may_attach;
    for (QAction* command : needing_client_) command->setEnabled(is_connected);
    add_project->setEnabled(may_attach);
    account_manager->menuAction()->setEnabled(may_attach);
    for (const auto& [command, text, title] :
         {std::tuple{undo, Tr::tr("&Undo %1"), desk_.editor.undo_title()},
          {redo_, Tr::tr("&Redo %1"), desk_.editor.redo_title()}}) {
        command->setText(text.arg(caption(title)).trimmed());
        command->setEnabled(is_connected && !title.isEmpty());
    }
}

void Commands::add_file_menu(QMenu* menu) {
    add_project = action(
        Tr::tr("&Add a project…"), this, [this] { ask_to_join(desk_, window_, SiteKind::project); },
        QKeySequence::New);
    choose_computer = action(
        Tr::tr("&Connect to a computer…"), this,
        [this] { ask_for_computer(desk_.session, settings_, window_); }, QKeySequence::Open);
    quit = action(
        Tr::tr("&Quit the manager"), this, [] { QApplication::exit(); }, Qt::CTRL | Qt::Key_Q);
    menu->addAction(add_project);
    account_manager = menu->addMenu(Tr::tr("Account &manager"));
    connect(account_manager, &QMenu::aboutToShow, this, [this] { fill_account_manager_menu(); });
    menu->addSeparator();
    menu->addAction(choose_computer);
    QMenu* const recent = menu->addMenu(Tr::tr("&Recent computers"));
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { list_computers(recent); });
    menu->addAction(client_command(Tr::tr("About &this computer"), [this] {
        show_properties(window_, desk_.session.computer().address(),
                        properties_of(desk_.client()->catalogue));
    }));
    menu->addSeparator();
    menu->addAction(client_command(Tr::tr("&Shut down the client…"), [this] {
        confirm(window_,
                Tr::tr("Shut down the client on %1?").arg(desk_.session.computer().address()),
                Tr::tr("Its tasks stop until it is started again."), Tr::tr("Shut down"),
                [this] { desk_.session.ask(call_of("quit"), this, [](const Reply&) {}); });
    }));
    menu->addAction(quit);
}

void Commands::list_computers(QMenu* menu) {
    menu->clear();
    std::vector<Computer> computers = remembered_computers(settings_);
    if (std::ranges::count(computers, Computer{}.address(), &Computer::address) == 0)
        computers.emplace_back();
    for (const Computer& computer : computers) {
        menu->addAction(action(caption(computer.address()), menu, [this, computer] {
            remember(settings_, computer);
            desk_.session.connect_to(computer);
        }));
    }
}

void Commands::fill_account_manager_menu() {
    QMenu* const menu = account_manager;
    const Link joined = desk_.client()->account_manager;
    menu->clear();
    if (joined.url.isEmpty()) {
        menu->addAction(action(Tr::tr("&Join one…"), menu,
                               [this] { ask_to_join(desk_, window_, SiteKind::account_manager); }));
        return;
    }
    const QString name = joined.name.isEmpty() ? joined.url : joined.name;
    menu->addAction(action(Tr::tr("&Synchronise with %1").arg(caption(name)), menu, [this] {
        synchronise_with_manager(desk_.session, this, [this](const Result<>& outcome) {
            if (!outcome) desk_.complain(qt(outcome.error()));
        });
    }));
    menu->addAction(action(Tr::tr("Its &web site"), menu, [joined] { open_link(joined.url); }));
    menu->addAction(action(Tr::tr("&Leave it…"), menu, [this, name] {
        confirm(window_, Tr::tr("Leave %1?").arg(name),
                Tr::tr("The projects stay, and you look after them yourself."), Tr::tr("Leave"),
                [this] { desk_.session.order({leave_manager_call()}); });
    }));
}

void Commands::add_edit_menu(QMenu* menu) {
    undo = action(
        {}, this, [this] { desk_.editor.undo(); }, QKeySequence::Undo);
    undo->setIconText(Tr::tr("Undo"));
    redo_ = action(
        {}, this, [this] { desk_.editor.redo(); }, Qt::CTRL | Qt::SHIFT | Qt::Key_Z);
    menu->addActions({undo, redo_});
}

void Commands::add_activity_menu(QMenu* menu) {
    for (const Activity activity : {Activity::computing, Activity::gpu, Activity::network})
        modes << mode_menu(desk_.session, activity, window_)->menuAction();
    snoozes = {snooze_action(desk_.session, Activity::computing, this),
               snooze_action(desk_.session, Activity::gpu, this)};
    menu->addActions(modes);
    menu->addSeparator();
    menu->addActions(snoozes);
    menu->addSeparator();
    menu->addAction(client_command(Tr::tr("&Retry all that waits for the network"),
                                   ordering({"network_available"})));
    menu->addAction(client_command(Tr::tr("&Benchmark the CPU"), ordering({"run_benchmarks"})));
}

void Commands::add_settings_menu(QMenu* menu) {
    rules = client_command(
        Tr::tr("&Rules for GPUs and programs…"), [this] { edit_config(desk_, window_); },
        Qt::CTRL | Qt::Key_R);
    rules->setIconText(Tr::tr("Rules…"));
    menu->addActions({rules,
                      client_command(
                          Tr::tr("Computing &preferences…"),
                          [this] { edit_preferences(desk_, window_); }, Qt::CTRL | Qt::Key_Comma),
                      client_command(Tr::tr("Pro&xy…"), [this] { edit_proxy(desk_, window_); })});
    menu->addSeparator();
    menu->addAction(client_command(Tr::tr("Read the settings &files again"),
                                   ordering({"read_cc_config", "read_global_prefs_override"}),
                                   Qt::Key_F5));
}

void Commands::add_themes(QMenu* menu) {
    auto* const group = new QActionGroup{menu};
    for (const auto& [theme, name, text] :
         {std::tuple{Theme::system, "system", Tr::tr("As the &desktop")},
          {Theme::light, "light", Tr::tr("&Light")},
          {Theme::dark, "dark", Tr::tr("Dar&k")}}) {
        QAction* const choice = action(text, menu, [this, theme = theme, name = name] {
            apply_theme(theme);
            settings_.setValue("theme", name);
        });
        group->addAction(choice)->setCheckable(true);
        if (settings_.value("theme", "system") == name) choice->trigger();
    }
    menu->addActions(group->actions());
}

}  // namespace divvy::manager
