// divvy-manager: the graphical manager.
#include <QApplication>
#include <QCommandLineParser>
#include <QLibraryInfo>
#include <QStandardPaths>
#include <QTranslator>
#include <cstdio>

#include "connection/text.h"
#include "views/main_window.h"
#include "views/widgets/theme.h"

namespace divvy::manager {
namespace {

void load_translations(QApplication& application) {
    const auto load = [&](const QString& name, const QString& folder) {
        auto* const translator = new QTranslator{&application};
        return translator->load(QLocale{}, name, "_", folder) &&
               QApplication::installTranslator(translator);
    };
    load("qtbase", QLibraryInfo::path(QLibraryInfo::TranslationsPath));
    for (const QString& folder :
         QStandardPaths::standardLocations(QStandardPaths::GenericDataLocation)) {
        if (load("divvy-manager", folder + "/divvy/translations")) break;
    }
}

// Like boinccmd, it looks for the password of a named host in the current directory.
Result<Computer> computer_asked_for(const QApplication& application, QSettings& settings) {
    QCommandLineParser parser;
    parser.setApplicationDescription(Tr::tr("Controls a Divvy or BOINC client."));
    parser.addOptions(
        {{"host", Tr::tr("The client's computer. By default the one chosen last, or this one."),
          "NAME[:PORT]"},
         {"passwd", Tr::tr("The client's password. By default the one in gui_rpc_auth.cfg."),
          "PASSWORD"}});
    parser.addHelpOption();
    parser.addVersionOption();
    parser.process(application);
    if (!parser.positionalArguments().empty())
        return refusal(
            Tr::tr("unknown argument %1").arg(parser.positionalArguments().constFirst()));

    const std::vector<Computer> known = remembered_computers(settings);
    Result<Computer> computer = known.empty() ? Computer{} : known.front();
    if (parser.isSet("host")) computer = computer_at(parser.value("host"));
    if (!computer) return computer;
    if (const auto same = std::ranges::find(known, computer->address(), &Computer::address);
        same != known.end())
        computer = *same;
    if (parser.isSet("host")) computer->folder = ".";
    if (parser.isSet("passwd")) computer->password = parser.value("passwd");
    return computer;
}

int run(QApplication& application) {
    QApplication::setOrganizationName("divvy");
    QApplication::setApplicationName("divvy-manager");
    QApplication::setApplicationVersion(qt(divvy_version));
    QApplication::setWindowIcon(app_icon());
    QApplication::setQuitOnLastWindowClosed(false);
    load_translations(application);
    set_up_style();
    QSettings settings;
    const Result<Computer> computer = computer_asked_for(application, settings);
    if (!computer) {
        fmt::print(stderr, "divvy-manager: {}\n", computer.error());
        return 1;
    }
    Session session;
    ConfigEditor editor{session};
    Launcher launcher{session};
    MainWindow window{session, editor, launcher, settings};
    session.connect_to(*computer);
    window.show();
    return QApplication::exec();
}

}  // namespace
}  // namespace divvy::manager

int main(int argc, char** argv) {
    QApplication application{argc, argv};
    return divvy::manager::run(application);
}
