#include "views/main_window.h"

#include <QApplication>
#include <QScreen>
#include <QStatusBar>
#include <QToolButton>

#include "connection/text.h"
#include "views/pages/welcome_page.h"
#include "views/tray.h"

namespace divvy::manager {
namespace {

// Somebody who only tries the demo has no use for a list.
bool has_several_computers(const Farm& farm) {
    const auto is_demo = [](const Session* each) { return each->computer().is_demo; };
    if (farm.size() != 2 || farm.chosen() == nullptr || !is_demo(farm.chosen()))
        return farm.size() > 1;
    return std::ranges::any_of(
        farm.all(), [&](const Session* each) { return !is_demo(each) && each->was_connected(); });
}

QString connection_text(const Farm& farm) {
    const Session* const one = farm.chosen();
    if (one == nullptr) return farm.shown_name();
    if (!one->is_connected()) return Tr::tr("Not connected");
    if (one->is_demo()) return Tr::tr("Connected to the demo");
    const QString client =
        one->is_divvy() ? Tr::tr("Divvy") : "BOINC " + one->client()->catalogue.version;
    return Tr::tr("Connected to %1 on %2").arg(client, one->computer().address());
}

QString absence_of(const Session& session) {
    const QString text =
        session.is_shut_down()
            ? Tr::tr("%1: you have shut the client down. This is the last that the manager saw.")
            : Tr::tr(
                  "%1: the connection is lost, and the manager keeps trying. This is the last "
                  "that it saw.");
    return text.arg(session.name());
}

}  // namespace

MainWindow::MainWindow(Farm& farm, const Overview& overview, Launcher& launcher,
                       QSettings& settings)
    : desk_{farm, [this](const QString& cause) { complaint_->say(cause); }},
      launcher_{launcher},
      settings_{settings},
      commands_{new Commands{desk_, launcher, settings, this}},
      computers_{new ComputerList{farm, overview}},
      pages_{new PageTabs{desk_, overview, *commands_, settings}},
      demo_{new Banner{Tr::tr("End the demo"), [&launcher] { launcher.end_demo(); }}},
      lost_{new Banner{Tr::tr("What now?"),
                       [&farm] { farm.chosen()->connect_to(farm.chosen()->computer()); }}},
      complaint_{new Banner{Tr::tr("Dismiss"), [this] { complaint_->say({}); }}} {
    lay_out();
    add_status_bar();
    tray_icon(farm, *commands_, this);
    if (!restoreGeometry(settings.value("geometry").toByteArray()))
        resize((QSize{92, 52} * em(this))
                   .boundedTo(screen()->availableSize() - QSize{2, 3} * em(this)));

    const auto note = [this](Session& session) {
        if (desk_.farm.chosen() == &session || desk_.farm.size() == 2) refresh();
    };
    farm.on(&Session::state_changed, this, note);
    farm.on(&Mirror::catalogue_changed, this, note);
    farm.on(&Mirror::config_changed, this, note);
    connect(&farm, &Farm::changed, this, [this] {
        complaint_->say({});
        refresh();
        remember_shown();
    });
    const auto heed = [this](Session* session) {
        connect(&desk_.farm.editor_of(*session), &ConfigEditor::failed, this, desk_.complain);
    };
    std::ranges::for_each(farm.all(), heed);
    connect(&farm, &Farm::added, this, heed);
    // After a start at login there is no window yet.
    connect(&launcher, &Launcher::failed, this, [this](const QString& cause) {
        desk_.complain(cause);
        show();
    });
    connect(&launcher, &Launcher::started, this, [this](const Session* session) {
        complaint_->say({});
        if (isVisible() && session == desk_.farm.chosen() && session->client()->projects.empty())
            commands_->add_project->trigger();
    });
    refresh();
}

MainWindow::~MainWindow() {
    settings_.setValue("geometry", saveGeometry());
    remember_shown();
}

// This is done at each change, as an upgrade ends the manager without warning.
void MainWindow::remember_shown() {
    remember_choice(settings_,
                    desk_.farm.chosen() == nullptr ? nullptr : &desk_.farm.chosen()->computer());
}

// Banners come below the pages, where they push nothing aside.
void MainWindow::lay_out() {
    stack_->addWidget(pages_);
    auto* const centre = new QWidget;
    auto* const column = new QVBoxLayout{centre};
    column->setContentsMargins(0, em(this) / 4, 0, 0);
    column->setSpacing(em(this) / 4);
    auto* const middle = new QHBoxLayout;
    middle->addWidget(computers_);
    middle->addWidget(stack_, 1);
    column->addLayout(middle, 1);
    for (Banner* banner : {complaint_, bad_config_, lost_, demo_}) {
        auto* const row = new QHBoxLayout;
        row->setContentsMargins(em(this) / 2, 0, em(this) / 2, 0);
        row->addWidget(banner);
        column->addLayout(row);
    }
    setCentralWidget(centre);
}

void MainWindow::add_status_bar() {
    statusBar()->setSizeGripEnabled(false);
    connection_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    connection_->setIndent(em(this) / 2);
    statusBar()->addPermanentWidget(faint(connection_), 1);
    for (QAction* mode : commands_->modes) {
        auto* const tool = new QToolButton;
        tool->setDefaultAction(mode);
        tool->setPopupMode(QToolButton::InstantPopup);
        tool->setAutoRaise(true);
        statusBar()->addPermanentWidget(tool);
    }
}

void MainWindow::refresh() {
    Session* const one = desk_.farm.chosen();
    const bool is_own =
        one == nullptr || (one->computer().is_local() && !one->is_demo() && desk_.farm.size() == 1);
    setWindowTitle(is_own ? Tr::tr("Divvy") : Tr::tr("%1 – Divvy").arg(one->name()));
    computers_->setVisible(has_several_computers(desk_.farm));
    show_pages_or_welcome(one);
    show_banners(one);
    connection_->setText(connection_text(desk_.farm));
}

void MainWindow::show_pages_or_welcome(Session* one) {
    const bool shows_pages =
        one == nullptr || (one->was_connected() && one->state() != Session::State::refused);
    const int wanted = shows_pages ? 0 : one->id();
    if (std::exchange(welcome_for_, wanted) == wanted) return;
    // A click on one of its own buttons may be the cause.
    if (welcome_ != nullptr) {
        stack_->removeWidget(welcome_);
        welcome_->hide();
        std::exchange(welcome_, nullptr)->deleteLater();
    }
    if (!shows_pages)
        stack_->setCurrentIndex(
            stack_->addWidget(welcome_ = new WelcomePage{desk_.at(*one), launcher_, *commands_}));
    if (shows_pages && !computers_->hasFocus()) pages_->setFocus();
}

void MainWindow::show_banners(const Session* one) {
    const bool is_connected = one != nullptr && one->is_connected();
    demo_->say(
        one != nullptr && one->computer().is_demo
            ? Tr::tr("This is the demo. Its projects are made up, and it ends with this window.")
            : QString{});
    lost_->say(one != nullptr && !is_connected && welcome_ == nullptr ? absence_of(*one)
                                                                      : QString{});
    bad_config_->say(
        is_connected && !one->client()->config.errors.empty()
            ? Tr::tr("%1. Until that is mended, the settings shown here stay in force.")
                  .arg(one->client()->config.errors.front())
            : QString{});
}

// Real clients are left alone either way.
void MainWindow::closeEvent(QCloseEvent* /*event*/) {
    launcher_.end_demo();
    if (!QSystemTrayIcon::isSystemTrayAvailable()) QApplication::exit();
}

void MainWindow::showEvent(QShowEvent* /*event*/) {
    desk_.farm.set_watched(true);
}

void MainWindow::hideEvent(QHideEvent* /*event*/) {
    desk_.farm.set_watched(false);
}

}  // namespace divvy::manager
