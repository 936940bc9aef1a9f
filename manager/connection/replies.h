// Reading a client's replies.
#pragma once

#include <optional>

#include "connection/records.h"
#include "model/plan/gpu_report.h"
#include "wire/xml/xml.h"

namespace divvy::manager {

// The parts that one reply holds. Divvy pushes them together, and stock BOINC is asked for each.
struct Update {
    std::optional<ClientStatus> status;
    std::optional<Rows<ProjectRow>> projects;
    std::optional<std::vector<TaskRow>> begun_tasks;
    std::optional<Rows<TransferRow>> transfers;
    std::optional<std::vector<GpuReport>> gpus;
    std::optional<ConfigStatus> config;
    std::optional<Link> account_manager;  // without a URL if there is none
    Rows<MessageRow> messages;
    std::vector<NoticeRow> notices;
    bool has_new_plan = false;
};

Update read_update(const XmlElement& reply);

struct WholeState {
    Catalogue catalogue;
    TaskList tasks;
};

WholeState read_whole_state(const XmlElement& client_state);

std::vector<CreditHistory> read_credit(const XmlElement& statistics);
DiskUse read_disk_use(const XmlElement& summary);

// `kind` is "project" or "account_manager".
std::vector<Link> read_listed_sites(const XmlElement& projects, std::string_view kind);

}  // namespace divvy::manager
