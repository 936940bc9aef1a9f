#include "views/main_window.h"

#include <QApplication>
#include <QMenu>
#include <QStatusBar>
#include <QToolButton>

#include "connection/text.h"
#include "views/pages/gpus_page.h"
#include "views/pages/pages.h"
#include "views/pages/welcome_page.h"
#include "views/tray.h"

namespace divvy::manager {

MainWindow::MainWindow(Session& session, ConfigEditor& editor, Launcher& launcher,
                       QSettings& settings)
    : desk_{session, editor, [this](const QString& cause) { complaint_->say(cause); }},
      settings_{settings},
      commands_{new Commands{desk_, settings, this}},
      lost_{
          new Banner{Tr::tr("What now?"), [&session] { session.connect_to(session.computer()); }}},
      complaint_{new Banner{Tr::tr("Dismiss"), [this] { complaint_->say({}); }}} {
    stack_->addWidget(new WelcomePage{desk_, launcher, commands_->choose_computer});
    stack_->addWidget(pages_);
    auto* const centre = new QWidget;
    auto* const column = new QVBoxLayout{centre};
    column->setContentsMargins(0, em(this) / 4, 0, 0);
    for (Banner* banner : {lost_, bad_config_, complaint_}) {
        auto* const row = new QHBoxLayout;
        row->setContentsMargins(em(this) / 2, 0, em(this) / 2, 0);
        row->addWidget(banner);
        column->addLayout(row);
    }
    column->addWidget(stack_, 1);
    setCentralWidget(centre);
    add_pages();
    add_status_bar();
    tray_icon(session, *commands_, this);
    if (!restoreGeometry(settings.value("geometry").toByteArray()))
        resize(82 * em(this), 44 * em(this));

    connect(&session, &Session::order_failed, this, desk_.complain);
    connect(&editor, &ConfigEditor::failed, this, desk_.complain);
    connect(&launcher, &Launcher::failed, this, desk_.complain);
    connect(&session, &Session::state_changed, this, [this] { follow_session(); });
    connect(&session.client(), &Mirror::catalogue_changed, this, [this] { follow_session(); });
    connect(&session.client(), &Mirror::config_changed, this, [this] { follow_session(); });
    connect(&session.client(), &Mirror::notices_changed, this, [this] { count_notices(); });
    connect(pages_, &QTabWidget::currentChanged, this, [this] { count_notices(); });
}

// Pages that are being destroyed still change the current tab.
MainWindow::~MainWindow() {
    pages_->disconnect(this);
    settings_.setValue("geometry", saveGeometry());
}

void MainWindow::add_pages() {
    pages_->setDocumentMode(true);
    pages_->setAccessibleName(Tr::tr("Pages"));
    pages_->addTab(new GpusPage{desk_, {commands_->undo, commands_->rules}, commands_->add_project},
                   Tr::tr("GPUs"));
    pages_->addTab(tasks_page(desk_), Tr::tr("Tasks"));
    pages_->addTab(projects_page(desk_, commands_->add_project, commands_->account_manager),
                   Tr::tr("Projects"));
    pages_->addTab(transfers_page(desk_), Tr::tr("Transfers"));
    pages_->addTab(notices_ = notices_page(desk_), Tr::tr("Notices"));
    pages_->addTab(log_page(desk_), Tr::tr("Event log"));
    pages_->addTab(statistics_page(desk_), Tr::tr("Statistics"));
    for (int page = 0; page < pages_->count(); ++page) {
        commands_->view->addAction(action(
            pages_->tabText(page), this, [this, page] { pages_->setCurrentIndex(page); },
            Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + page)));
    }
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

void MainWindow::follow_session() {
    const Session& session = desk_.session;
    const QString address = session.computer().address();
    if (std::exchange(computer_, address) != address) desk_.editor.forget_all();
    if (!session.is_connected() && session.state() != Session::State::unreachable)
        complaint_->say({});
    setWindowTitle(session.computer().is_local() ? Tr::tr("Divvy")
                                                 : Tr::tr("%1 – Divvy").arg(address));
    const bool shows_pages = session.was_connected() && session.state() != Session::State::refused;
    if (shows_pages && stack_->currentWidget() != pages_) {
        pages_->setEnabled(true);
        pages_->setFocus();
    }
    stack_->setCurrentIndex(shows_pages ? 1 : 0);
    for (int page = 0; page < pages_->count(); ++page)
        pages_->widget(page)->setEnabled(session.is_connected());
    lost_->say(shows_pages && !session.is_connected()
                   ? Tr::tr("The connection to %1 is lost, and the manager keeps trying. This is "
                            "the last that it saw.")
                         .arg(address)
                   : QString{});
    const QStringList& errors = session.client()->config.errors;
    bad_config_->say(
        errors.empty() || !session.is_connected()
            ? QString{}
            : Tr::tr("%1. Until that is mended, the settings shown here stay in force.")
                  .arg(errors.front()));
    const QString client =
        session.is_divvy() ? Tr::tr("Divvy") : "BOINC " + session.client()->catalogue.version;
    connection_->setText(session.is_connected()
                             ? Tr::tr("Connected to %1 on %2").arg(client, address)
                             : Tr::tr("Not connected"));
}

void MainWindow::count_notices() {
    const QString key =
        "notices_seen/" + QUrl::toPercentEncoding(desk_.session.computer().address());
    const Time seen{Seconds{settings_.value(key).toDouble()}};
    Time latest = seen;
    int unseen = 0;
    for (const NoticeRow& notice : desk_.client()->notices) {
        // Old notices arrive again with each start, and a server's date may be in the future.
        const Time dated = std::min(notice.created, notice.arrived);
        latest = std::max(latest, dated);
        if (dated > seen) ++unseen;
    }
    if (unseen > 0 && notices_->isVisible()) {
        settings_.setValue(key, latest.time_since_epoch().count());
        unseen = 0;
    }
    pages_->setTabText(pages_->indexOf(notices_),
                       unseen == 0 ? Tr::tr("Notices") : Tr::tr("Notices (%1)").arg(unseen));
}

// The client is left alone either way.
void MainWindow::closeEvent(QCloseEvent* /*event*/) {
    if (!QSystemTrayIcon::isSystemTrayAvailable()) QApplication::exit();
}

void MainWindow::showEvent(QShowEvent* /*event*/) {
    desk_.session.set_watched(true);
}

void MainWindow::hideEvent(QHideEvent* /*event*/) {
    desk_.session.set_watched(false);
}

}  // namespace divvy::manager
