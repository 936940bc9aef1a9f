#include "views/pages/welcome_page.h"

#include <QFile>
#include <QGridLayout>

#include "connection/text.h"
#include "system/desktop.h"
#include "views/widgets/theme.h"

namespace divvy::manager {
namespace {

QString words_on_coming_back() {
    return Tr::tr("Your projects and tasks are as you left them. %1")
        .arg(divvy_can_be_a_service()
                 ? Tr::tr("Divvy starts with the computer only if it is installed as a service.")
                 : Tr::tr("Divvy starts by itself only if “Start at login” was ticked in its "
                          "installer."));
}

QString words_on_refusal(bool is_own) {
    const QString text = Tr::tr(
        "A client runs there. Its password is in the file gui_rpc_auth.cfg, in its data folder.");
    return is_own
               ? Tr::tr("%1 If that client is BOINC, exit it, and Divvy can then be started here.")
                     .arg(text)
               : text;
}

}  // namespace

WelcomePage::WelcomePage(const Desk& desk, Launcher& launcher, Commands& commands)
    : ComputerPage{desk}, launcher_{launcher}, choose_{button({}, [this, &commands] {
          const bool is_own = launcher_.may_start(desk_.session) &&
                              desk_.session.state() != Session::State::refused;
          is_own ? commands.add_computer->trigger() : commands.edit_computers({&desk_.session});
      })} {
    auto* const offers = new QGridLayout{offers_};
    offers->setContentsMargins({});
    offers->setSpacing(em(this) * 3 / 4);
    offers->setColumnStretch(1, 1);
    offers->addWidget(
        button(Tr::tr("&Start Divvy"), [this] { launcher_.start_client(desk_.session); }), 0, 0);
    offers->addWidget(start_note_, 0, 1);
    offers->addWidget(button(Tr::tr("Try the &demo"), [this] { launcher_.start_demo(); }), 1, 0);
    offers->addWidget(
        faint(paragraph(Tr::tr(
            "Three made-up projects, with no account or network. It ends with this window."))),
        1, 1);

    auto* const icon = new QLabel;
    icon->setPixmap(app_icon().pixmap(QSize{4, 4} * em(this), devicePixelRatio()));
    (new QVBoxLayout{this})->addWidget(centred({icon, title_, text_, offers_, choose_}));

    follow({}, [this] { refresh(); });
    connect(&launcher, &Launcher::failed, this, when_shown([this] { refresh(); }));
}

void WelcomePage::refresh() {
    const Session& session = desk_.session;
    const QString address = session.name();
    const bool is_refused = session.state() == Session::State::refused;
    const bool is_absent =
        session.state() == Session::State::unreachable && !launcher_.is_starting(session);
    const bool may_start = is_absent && launcher_.may_start(session);
    const bool is_new = !QFile::exists(own_data_folder() + "/client_state.xml");
    offers_->setVisible(may_start);
    start_note_->setText(
        is_new ? Tr::tr("You then choose a project. Its work goes on when you close this window.")
               : Tr::tr("Its work goes on when you close this window."));
    choose_->setVisible(is_absent || is_refused);
    choose_->setText(is_refused  ? Tr::tr("Enter the &password…")
                     : may_start ? Tr::tr("&Connect to another computer…")
                                 : Tr::tr("&Change its address…"));
    if (is_refused) {
        title_->setText((session.computer().password ? Tr::tr("%1 refuses that password")
                                                     : Tr::tr("%1 wants its password"))
                            .arg(address));
        text_->setText(words_on_refusal(launcher_.may_start(session)));
    } else if (!is_absent) {
        title_->setText(launcher_.is_starting(session) ? Tr::tr("Starting the client…")
                                                       : Tr::tr("Connecting to %1…").arg(address));
        text_->setText(launcher_.is_starting(session)
                           ? Tr::tr("It first looks at this computer's GPUs.")
                           : QString{});
    } else if (may_start) {
        title_->setText(is_new ? Tr::tr("Welcome to Divvy") : Tr::tr("Divvy is not running"));
        text_->setText(is_new ? Tr::tr("Divvy gives your computer's spare power to science, and "
                                       "leaves you the part of your graphics card that you need.")
                              : words_on_coming_back());
    } else {
        title_->setText(Tr::tr("%1 does not answer").arg(address));
        text_->setText(Tr::tr("%1. Its client must be running, and must list this computer in "
                              "remote_hosts.cfg. The manager keeps trying.")
                           .arg(session.network_error()));
    }
}

}  // namespace divvy::manager
