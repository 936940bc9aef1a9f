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
#include "views/dialogs/manual.h"
#include "views/pages/activity_menus.h"
#include "views/widgets/theme.h"

namespace divvy::manager {

Commands::Commands(FarmDesk desk, Launcher& launcher, QSettings& settings, QMainWindow* window)
    : QObject{window},
      desk_{std::move(desk)},
      launcher_{launcher},
      settings_{settings},
      window_{window} {
    QMenuBar* const bar = window->menuBar();
    add_file_menu(bar->addMenu(Tr::tr("&File")));
    add_edit_menu(bar->addMenu(Tr::tr("&Edit")));
    view = bar->addMenu(Tr::tr("&View"));
    add_themes(view->addMenu(Tr::tr("&Theme")));
    view->addSeparator();
    add_activity_menu(bar->addMenu(Tr::tr("&Activity")));
    add_settings_menu(bar->addMenu(Tr::tr("Se&ttings")));
    add_help_menu(bar->addMenu(Tr::tr("&Help")));
    desk_.farm.on(&ConfigEditor::history_changed, this, [this](Session& /*session*/) { review(); });
    follow_status(desk_.farm, this, [this] { review(); });
}

QAction* Commands::client_command(const QString& text,
                                  const std::function<void(const Desk&)>& handler,
                                  const QKeySequence& keys) {
    return needing_one_.emplace_back(action(
        text, this, [this, handler] { handler(desk_.at(*desk_.farm.chosen())); }, keys));
}

QAction* Commands::order(const QString& text, std::initializer_list<const char*> names,
                         const QKeySequence& keys) {
    std::vector<std::string> calls;
    for (const char* name : names) calls.push_back(call_of(name));
    return needing_any_.emplace_back(action(
        text, this, [this, calls] { desk_.run(desk_.farm.shown(), ordering(calls)); }, keys));
}

void Commands::review() {
    const Session* const one = desk_.farm.chosen();
    const bool has_one = one != nullptr && one->is_connected();
    const bool has_any = is_any_connected(desk_.farm);
    for (QAction* command : needing_one_) command->setEnabled(has_one);
    for (QAction* command : needing_any_) command->setEnabled(has_any);
    // What is added to the demo would end with it.
    const bool may_attach = one == nullptr || (one->client()->status.may_attach && !one->is_demo());
    add_project->setEnabled(has_any && may_attach);
    account_manager->menuAction()->setEnabled(has_one && may_attach);
    const ConfigEditor* const editor = has_one ? &desk_.farm.editor_of(*one) : nullptr;
    for (const auto& [command, text, title] :
         {std::tuple{undo, Tr::tr("&Undo %1"), has_one ? editor->undo_title() : QString{}},
          {redo_, Tr::tr("&Redo %1"), has_one ? editor->redo_title() : QString{}}}) {
        command->setText(text.arg(caption(title)).trimmed());
        command->setEnabled(!title.isEmpty());
    }
}

void Commands::edit_computers(Sessions sessions) {
    std::erase_if(sessions, [](const Session* each) { return each->computer().is_demo; });
    if (!sessions.empty()) ask_for_computer(desk_.farm, settings_, window_, sessions);
}

void Commands::forget_computers(const Sessions& sessions) {
    confirm(
        window_,
        sessions.size() == 1 ? Tr::tr("Forget %1?").arg(sessions.front()->name())
                             : Tr::tr("Forget %1 computers?").arg(sessions.size()),
        Tr::tr("The work there goes on. Only this window forgets the address and the password."),
        Tr::tr("Forget"), [this, sessions] {
            for (Session* session : sessions) {
                if (session->computer().is_demo) {
                    launcher_.end_demo();
                    continue;
                }
                forget(settings_, session->computer());
                desk_.farm.remove(*session);
            }
        });
}

void Commands::add_file_menu(QMenu* menu) {
    add_project = action(
        Tr::tr("&Add a project…"), this,
        [this] { ask_to_join(desk_, window_, desk_.farm.shown(), SiteKind::project); },
        QKeySequence::New);
    add_computer = action(
        Tr::tr("Add a &computer…"), this,
        [this] { ask_for_computer(desk_.farm, settings_, window_); }, QKeySequence::Open);
    quit = action(
        Tr::tr("&Quit the manager"), this, [] { QApplication::exit(); }, Qt::CTRL | Qt::Key_Q);
    menu->addAction(add_project);
    account_manager = menu->addMenu(Tr::tr("Account &manager"));
    connect(account_manager, &QMenu::aboutToShow, this, [this] { fill_account_manager_menu(); });
    menu->addSeparator();
    menu->addAction(add_computer);
    QMenu* const computers = menu->addMenu(Tr::tr("&Go to a computer"));
    connect(computers, &QMenu::aboutToShow, this, [this, computers] { list_computers(computers); });
    menu->addAction(client_command(Tr::tr("About &this computer"), [this](const Desk& one) {
        show_properties(window_, one.session.name(), properties_of(one.client()->catalogue));
    }));
    menu->addSeparator();
    menu->addAction(client_command(Tr::tr("&Shut down the client…"), [this](const Desk& one) {
        if (one.session.computer().is_demo) return launcher_.end_demo();
        confirm(window_,
                Tr::tr("Shut down the client on %1?").arg(one.session.computer().address()),
                Tr::tr("Its tasks stop until it is started again."), Tr::tr("Shut down"),
                [one] { one.session.shut_down(); });
    }));
    menu->addAction(quit);
}

void Commands::list_computers(QMenu* menu) {
    menu->clear();
    if (desk_.farm.size() > 1)
        menu->addAction(
            action(Tr::tr("All computers"), menu, [this] { desk_.farm.choose(nullptr); }));
    for (Session* session : desk_.farm.all())
        menu->addAction(action(caption(session->name()), menu,
                               [this, session] { desk_.farm.choose(session); }));
}

void Commands::fill_account_manager_menu() {
    QMenu* const menu = account_manager;
    Session* const session = desk_.farm.chosen();
    const Link joined = session->client()->account_manager;
    menu->clear();
    if (joined.url.isEmpty()) {
        menu->addAction(action(Tr::tr("&Join one…"), menu, [this, session] {
            ask_to_join(desk_, window_, {session}, SiteKind::account_manager);
        }));
        return;
    }
    const QString name = joined.name.isEmpty() ? joined.url : joined.name;
    menu->addAction(
        action(Tr::tr("&Synchronise with %1").arg(caption(name)), menu,
               [this, session] { desk_.run({session}, synchronising_with_manager()); }));
    menu->addAction(action(Tr::tr("Its &web site"), menu, [joined] { open_link(joined.url); }));
    menu->addAction(action(Tr::tr("&Leave it…"), menu, [this, session, name] {
        confirm(window_, Tr::tr("Leave %1?").arg(name),
                Tr::tr("The projects stay, and you look after them yourself."), Tr::tr("Leave"),
                [this, session] { desk_.run({session}, ordering({leave_manager_call()})); });
    }));
}

void Commands::add_edit_menu(QMenu* menu) {
    undo = action(
        {}, this, [this] { desk_.farm.editor_of(*desk_.farm.chosen()).undo(); },
        QKeySequence::Undo);
    undo->setIconText(Tr::tr("Undo"));
    redo_ = action(
        {}, this, [this] { desk_.farm.editor_of(*desk_.farm.chosen()).redo(); },
        Qt::CTRL | Qt::SHIFT | Qt::Key_Z);
    menu->addActions({undo, redo_});
}

void Commands::add_activity_menu(QMenu* menu) {
    for (const Activity activity : {Activity::computing, Activity::gpu, Activity::network})
        modes << mode_menu(desk_, activity, window_)->menuAction();
    snoozes = {snooze_action(desk_, Activity::computing, this),
               snooze_action(desk_, Activity::gpu, this)};
    menu->addActions(modes);
    menu->addSeparator();
    menu->addActions(snoozes);
    menu->addSeparator();
    menu->addAction(order(Tr::tr("&Retry all that waits for the network"), {"network_available"}));
    menu->addAction(order(Tr::tr("&Measure the processor's speed"), {"run_benchmarks"}));
}

void Commands::add_settings_menu(QMenu* menu) {
    rules = client_command(
        Tr::tr("&Rules for GPUs and programs…"),
        [this](const Desk& one) { edit_config(one, window_); }, Qt::CTRL | Qt::Key_R);
    rules->setIconText(Tr::tr("Rules…"));
    menu->addActions(
        {rules,
         client_command(
             Tr::tr("Computing &preferences…"),
             [this](const Desk& one) { edit_preferences(one, window_); }, Qt::CTRL | Qt::Key_Comma),
         client_command(Tr::tr("Pro&xy…"), [this](const Desk& one) { edit_proxy(one, window_); })});
    menu->addSeparator();
    menu->addAction(order(Tr::tr("Read the settings &files again"),
                          {"read_cc_config", "read_global_prefs_override"}, Qt::Key_F5));
}

void Commands::add_help_menu(QMenu* menu) {
    const auto page = [this](const char* path) {
        return [this, path] { show_manual(window_, path); };
    };
    menu->addAction(action(Tr::tr("&Manual"), this, page("docs/manager.md"), Qt::Key_F1));
    menu->addAction(
        action(Tr::tr("&When something is wrong"), this, page("docs/troubleshooting.md")));
    menu->addAction(action(Tr::tr("Try the &demo"), this, [this] { launcher_.start_demo(); }));
    menu->addSeparator();
    menu->addAction(action(Tr::tr("&About Divvy"), this, [this] {
        show_properties(
            window_, Tr::tr("About Divvy"),
            {{Tr::tr("Divvy"),
              Tr::tr("A BOINC client that shares each GPU between science projects and you.")},
             {Tr::tr("Version"), qt(divvy_version)},
             {"Qt", Tr::tr("%1, under the GNU LGPL, version 3").arg(qVersion())}});
    }));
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
