#include "connection/computers.h"

#include <QDir>
#include <QFile>
#include <QHostAddress>
#include <QStandardPaths>

#include "connection/text.h"
#include "model/base/names.h"
#include "wire/gui_rpc/rpc.h"

namespace divvy::manager {
namespace {

constexpr const char* computers_key = "computers";

std::optional<std::string> content_of(const QString& path) {
    QFile file{path};
    return file.open(QFile::ReadOnly) ? std::optional{file.readAll().toStdString()} : std::nullopt;
}

// The file is made private before a password goes into it.
void store(QSettings& settings, const std::vector<Computer>& computers) {
    settings.setValue("format", 1);
    settings.sync();
    QFile::setPermissions(settings.fileName(), QFile::ReadOwner | QFile::WriteOwner);
    settings.remove(computers_key);
    settings.beginWriteArray(computers_key);
    for (int i = 0; const Computer& computer : computers) {
        settings.setArrayIndex(i++);
        settings.setValue("address", computer.address());
        if (computer.password) settings.setValue("password", *computer.password);
    }
    settings.endArray();
    settings.sync();
}

std::vector<Computer> all_but(QSettings& settings, const QString& address) {
    std::vector<Computer> computers = remembered_computers(settings);
    std::erase_if(computers, [&](const Computer& each) { return each.address() == address; });
    return computers;
}

}  // namespace

bool Computer::is_local() const {
    return host.compare("localhost", Qt::CaseInsensitive) == 0 || QHostAddress{host}.isLoopback();
}

QString Computer::address() const {
    if (port == default_rpc_port) return host;
    return (host.contains(':') ? '[' + host + ']' : host) + ':' + QString::number(port);
}

Result<Computer> computer_at(const QString& address) {
    const Result<Address> parsed = parse_address(address.trimmed().toStdString());
    if (!parsed) return error_of(parsed);
    Computer computer{.port = parsed->port.value_or(default_rpc_port)};
    if (!parsed->host.empty()) computer.host = qt(parsed->host);
    return computer;
}

QString own_data_folder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/divvy/client";
}

QString demo_data_folder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/divvy/demo";
}

QStringList passwords_for(const Computer& computer) {
    if (computer.password) return {*computer.password};
    QStringList folders;
    if (!computer.folder.isEmpty()) folders << computer.folder;
    if (computer.is_local()) {
        folders << "." << own_data_folder() << demo_data_folder();
        for (const auto& each : package_data_dirs(content_of(package_properties_file).value_or("")))
            folders << qt(each);
    }
    QStringList passwords;
    for (const QString& folder : folders) {
        if (const auto text = content_of(QDir{folder}.filePath(rpc_password_file)))
            passwords << qt(rpc_password_in(*text));
    }
    passwords << "";
    passwords.removeDuplicates();
    return passwords;
}

std::vector<Computer> remembered_computers(QSettings& settings) {
    std::vector<Computer> computers;
    for (int i = 0, count = settings.beginReadArray(computers_key); i < count; ++i) {
        settings.setArrayIndex(i);
        Result<Computer> computer = computer_at(settings.value("address").toString());
        if (!computer) continue;
        if (settings.contains("password"))
            computer->password = settings.value("password").toString();
        computers.push_back(*computer);
    }
    settings.endArray();
    return computers;
}

void remember(QSettings& settings, const Computer& computer) {
    std::vector<Computer> computers = all_but(settings, computer.address());
    computers.insert(computers.begin(), computer);
    store(settings, computers);
}

void forget(QSettings& settings, const QString& address) {
    store(settings, all_but(settings, address));
}

}  // namespace divvy::manager
