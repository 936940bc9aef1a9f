#include "views/pages/welcome_page.h"

#include <QGridLayout>

#include "connection/text.h"
#include "views/widgets/theme.h"

namespace divvy::manager {

WelcomePage::WelcomePage(const Desk& desk, Launcher& launcher, QAction* choose_computer)
    : Page{desk}, launcher_{launcher}, choose_{button({}, [choose_computer] {
          choose_computer->trigger();
      })} {
    auto* const offers = new QGridLayout{offers_};
    offers->setContentsMargins({});
    offers->setSpacing(em(this) * 3 / 4);
    offers->setColumnStretch(1, 1);
    offers->addWidget(
        button(Tr::tr("&Start Divvy"), [this] { launcher_.start(Launcher::Kind::client); }), 0, 0);
    offers->addWidget(faint(paragraph(Tr::tr("It keeps crunching when you close this window."))), 0,
                      1);
    offers->addWidget(
        button(Tr::tr("Try the &demo"), [this] { launcher_.start(Launcher::Kind::demo); }), 1, 0);
    offers->addWidget(
        faint(paragraph(Tr::tr("Three built-in projects. It needs no account or network."))), 1, 1);

    auto* const icon = new QLabel;
    icon->setPixmap(app_icon().pixmap(QSize{4, 4} * em(this), devicePixelRatio()));
    auto* const box = new QWidget;
    box->setFixedWidth(32 * em(this));
    auto* const column = new QVBoxLayout{box};
    column->setSpacing(em(this));
    for (QWidget* widget : QWidgetList{icon, title_, text_, offers_}) column->addWidget(widget);
    column->addWidget(choose_, 0, Qt::AlignLeft);
    auto* const whole = new QVBoxLayout{this};
    whole->addStretch(2);
    whole->addWidget(box, 0, Qt::AlignHCenter);
    whole->addStretch(3);

    follow({}, [this] { refresh(); });
    connect(&launcher, &Launcher::failed, this, [this] { refresh(); });
}

void WelcomePage::refresh() {
    const Session& session = desk_.session;
    const QString address = session.computer().address();
    const bool is_refused = session.state() == Session::State::refused;
    const bool is_absent =
        session.state() == Session::State::unreachable && !launcher_.is_starting();
    offers_->setVisible(is_absent && session.computer().is_local());
    choose_->setText(is_refused ? Tr::tr("Enter the &password…")
                                : Tr::tr("&Connect to another computer…"));
    if (is_refused) {
        title_->setText(Tr::tr("%1 wants its password").arg(address));
        text_->setText(Tr::tr(
            "A client runs there. Its password is in gui_rpc_auth.cfg in its data directory."));
    } else if (!is_absent) {
        title_->setText(launcher_.is_starting() ? Tr::tr("Starting the client…")
                                                : Tr::tr("Connecting to %1…").arg(address));
        text_->setText(launcher_.is_starting() ? Tr::tr("It first looks at this computer's GPUs.")
                                               : QString{});
    } else if (session.computer().is_local()) {
        title_->setText(Tr::tr("Welcome to Divvy"));
        text_->setText(
            Tr::tr("Divvy shares your GPU between science projects and you. No client is running "
                   "on this computer."));
    } else {
        title_->setText(Tr::tr("%1 does not answer").arg(address));
        text_->setText(
            Tr::tr(
                "%1. Its client must be running, and must list this computer in remote_hosts.cfg. "
                "The manager keeps trying.")
                .arg(session.trouble()));
    }
}

}  // namespace divvy::manager
