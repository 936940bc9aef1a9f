#include "connection/launcher.h"

#include <QDir>
#include <QStandardPaths>
#include <QTcpServer>
#include <algorithm>

#include "connection/text.h"
#include "system/desktop.h"

namespace divvy::manager {
namespace {

int free_port() {
    QTcpServer server;
    server.listen(QHostAddress::LocalHost);
    return server.serverPort();
}

}  // namespace

Launcher::Launcher(Farm& farm) : farm_{farm} {
    connect(&checks_, &QTimer::timeout, this, &Launcher::check);
}

Launcher::~Launcher() {
    stop_demo();
}

bool Launcher::prepare(QProcess& client, const Computer& computer, const QStringList& flags) {
    if (!QDir{}.mkpath(computer.folder)) {
        give_up(
            Tr::tr("The folder %1 cannot be made.").arg(QDir::toNativeSeparators(computer.folder)));
        return false;
    }
    const QString beside =
        QStandardPaths::findExecutable("divvy", {QCoreApplication::applicationDirPath()});
    client.setProgram(beside.isEmpty() ? "divvy" : beside);
    client.setArguments(flags + QStringList{"--dir", computer.folder, "--gui_rpc_port",
                                            QString::number(computer.port)});
    client.setWorkingDirectory(computer.folder);
    client.setStandardInputFile(QProcess::nullDevice());
    client.setStandardOutputFile(QProcess::nullDevice());
    client.setStandardErrorFile(errors_file_ = computer.folder + "/stderrdae.txt");
    return true;
}

void Launcher::start_client(Session& session) {
    Computer computer = session.computer();
    computer.folder = own_data_folder();
    computer.password.reset();
    QProcess client;
    if (!prepare(client, computer, {"--redirectio"})) return;
    if (!client.startDetached()) return give_up(Tr::tr("The program divvy was not found."));
    await(session);
    session.connect_to(computer);
}

void Launcher::start_client_unless_running() {
    const auto own =
        std::ranges::find_if(farm_.all(), [this](const Session* each) { return may_start(*each); });
    Session* const session = own == farm_.all().end() ? &farm_.add({}) : *own;
    farm_.choose(session);
    auto* const waiting = new QObject{this};
    connect(session, &Session::state_changed, waiting, [this, session, waiting] {
        if (session->state() == Session::State::connecting) return;
        session->disconnect(waiting);
        if (session->state() == Session::State::unreachable)
            QTimer::singleShot(0, session, [this, session] { start_client(*session); });
    });
}

void Launcher::start_demo() {
    if (!demo_session_.isNull()) return farm_.choose(demo_session_);
    const Computer computer{.port = free_port(), .folder = demo_data_folder(), .is_demo = true};
    stop_demo();
    if (!prepare(demo_, computer, {"--demo", "--launched_by_manager"})) return;
    demo_.start();
    if (!demo_.waitForStarted()) return give_up(Tr::tr("The program divvy was not found."));
    demo_session_ = &farm_.add(computer);
    await(*demo_session_);
    farm_.choose(demo_session_);
}

void Launcher::end_demo() {
    demo_.terminate();
    if (!demo_session_.isNull()) farm_.remove(*demo_session_);
}

void Launcher::stop_demo() {
    constexpr int longest_wait_ms = 10'000;
    if (demo_.state() == QProcess::NotRunning) return;
    demo_.terminate();
    if (demo_.waitForFinished(longest_wait_ms)) return;
    demo_.kill();
    demo_.waitForFinished();
}

void Launcher::await(Session& session) {
    constexpr std::chrono::milliseconds time_between_checks{250};
    constexpr std::chrono::minutes longest_start{2};
    awaited_ = &session;
    checks_.start(time_between_checks);
    patience_.setRemainingTime(longest_start);
}

// Drivers write warnings there too. The client's own fatal error begins with its name.
void Launcher::check() {
    if (awaited_.isNull()) return checks_.stop();
    if (awaited_->is_connected() && !awaited_->client()->catalogue.version.isEmpty()) {
        checks_.stop();
        Q_EMIT started(awaited_);
        return;
    }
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
    if (awaited_ == demo_session_) end_demo();
    Q_EMIT failed(cause);
}

}  // namespace divvy::manager
