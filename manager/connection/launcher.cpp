#include "connection/launcher.h"

#include <QDir>
#include <QProcess>
#include <QStandardPaths>

#include "connection/text.h"

namespace divvy::manager {

Launcher::Launcher(Session& session) : session_{session} {
    connect(&checks_, &QTimer::timeout, this, &Launcher::check);
}

void Launcher::start(Kind kind) {
    constexpr std::chrono::milliseconds time_between_checks{250};
    constexpr std::chrono::minutes longest_start{2};
    Computer computer = session_.computer();
    computer.folder = kind == Kind::demo ? demo_data_folder() : own_data_folder();
    computer.password.reset();
    if (!QDir{}.mkpath(computer.folder))
        return give_up(Tr::tr("The folder %1 cannot be made.").arg(computer.folder));

    QProcess client;
    const QString beside =
        QStandardPaths::findExecutable("divvy", {QCoreApplication::applicationDirPath()});
    client.setProgram(beside.isEmpty() ? "divvy" : beside);
    client.setArguments({kind == Kind::demo ? "--demo" : "--redirectio", "--dir", computer.folder,
                         "--gui_rpc_port", QString::number(computer.port)});
    client.setWorkingDirectory(computer.folder);
    client.setStandardInputFile(QProcess::nullDevice());
    client.setStandardOutputFile(QProcess::nullDevice());
    client.setStandardErrorFile(errors_file_ = computer.folder + "/stderrdae.txt");
    if (!client.startDetached()) return give_up(Tr::tr("The program divvy was not found."));
    checks_.start(time_between_checks);
    patience_.setRemainingTime(longest_start);
    session_.connect_to(computer);
}

// Drivers write warnings there too. The client's own fatal error begins with its name.
void Launcher::check() {
    if (session_.is_connected()) return checks_.stop();
    QFile errors{errors_file_};
    const QStringList lines = errors.open(QFile::ReadOnly)
                                  ? QString::fromUtf8(errors.readAll()).split('\n')
                                  : QStringList{};
    for (const QString& line : lines) {
        if (line.startsWith("divvy: ")) return give_up(line);
    }
    if (patience_.hasExpired())
        give_up(Tr::tr("The client does not answer. See %1.").arg(errors_file_));
}

void Launcher::give_up(const QString& cause) {
    checks_.stop();
    Q_EMIT failed(cause);
}

}  // namespace divvy::manager
