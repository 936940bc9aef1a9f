#include "wire/state/state_salvage.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "model/base/names.h"
#include "model/base/text.h"
#include "wire/records/records.h"
#include "wire/state/state_file.h"
#include "wire/xml/salvage.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

struct ProjectPieces {
    std::string url;
    std::string_view own_record;  // empty if it is lost
    std::vector<Piece> records;   // and the damaged stretches between them
};

struct StatePieces {
    std::vector<Piece> general;
    std::vector<ProjectPieces> projects;

    ProjectPieces& project(const std::string& url) {
        const auto found = std::ranges::find_if(
            projects, [&](const ProjectPieces& each) { return same_project(each.url, url); });
        return found == projects.end() ? projects.emplace_back(ProjectPieces{url}) : *found;
    }
};

std::string_view field_in(std::string_view record, std::string_view tag) {
    return trim(between(record, tag, "<").value_or(""));
}

std::string url_in(const Piece& piece) {
    return canonical_url(xml_unescape(field_in(piece.text, "<master_url>")));
}

// What tells a record from the others of its project.
std::string key_of(const Piece& record) {
    const auto field = [&](std::string_view tag) { return field_in(record.text, tag); };
    if (record.name != "app_version") return fmt::format("{} {}", record.name, field("<name>"));
    return fmt::format("app_version {} {} {} {}", field("<app_name>"), field("<version_num>"),
                       field("<platform>"), field("<plan_class>"));
}

bool belongs_to_project(std::string_view name) {
    return name == "app" || name == "file" || name == "file_info" || name == "app_version" ||
           name == "workunit" || name == "result" || name == "project_files";
}

// Records belong to the <project> before them, which may have stood in this damaged stretch. Gives
// the URL of those that follow it, or nothing if that cannot be told.
std::string owner_after(const Piece& damage, const std::string& owner,
                        const std::vector<std::string>& unseen) {
    const bool shows_project =
        contains(damage.text, "project>") || contains(damage.text, "master_url>");
    const bool has_hole = damage.text.find('\0') != std::string_view::npos;
    if (unseen.empty() || !(shows_project || has_hole)) return owner;
    if (unseen.size() == 1 && shows_project) return unseen.front();
    // A hole may have taken a second project's record, after the one that is named.
    const auto named = std::ranges::find_if(
        unseen, [&](const std::string& url) { return same_project(url, url_in(damage)); });
    return named == unseen.end() || has_hole ? "" : *named;
}

StatePieces sorted_pieces_of(std::string_view text, std::vector<std::string> unseen) {
    const std::vector<Piece> pieces =
        pieces_of(text, "client_state", [](std::string_view name, bool is_at_margin) {
            return is_at_margin && is_stored_record(name);
        });
    for (const Piece& piece : pieces) {
        if (piece.name == "project")
            std::erase_if(unseen,
                          [&](const std::string& url) { return same_project(url, url_in(piece)); });
    }
    StatePieces sorted;
    std::string owner;
    for (const Piece& piece : pieces) {
        if (piece.name == "project") {
            owner = url_in(piece);
            sorted.project(owner).own_record = piece.text;
        } else if (piece.name.empty()) {
            if (!owner.empty()) sorted.project(owner).records.push_back(piece);
            owner = owner_after(piece, owner, unseen);
            if (!owner.empty()) sorted.project(owner).records.push_back(piece);
        } else if (!belongs_to_project(piece.name)) {
            sorted.general.push_back(piece);
        } else if (!owner.empty()) {
            sorted.project(owner).records.push_back(piece);
        }
    }
    return sorted;
}

// Records keep their order from one save to the next. So one that only the earlier file has was
// lost if it stood where the damage is, and otherwise its task has been reported since.
void fill_in(std::vector<Piece>& records, const std::vector<Piece>& earlier) {
    std::set<std::string> earlier_keys;
    for (const Piece& record : earlier) earlier_keys.insert(key_of(record));
    // For each record that both have: whether damage follows it. The blank key is the beginning.
    std::map<std::string, bool> precedes_damage{{"", false}};
    std::string last;
    for (const Piece& record : records) {
        if (record.name.empty()) {
            precedes_damage[last] = true;
        } else if (earlier_keys.contains(key_of(record))) {
            precedes_damage.emplace(last = key_of(record), false);
        }
    }
    bool is_in_damage = precedes_damage[""];
    for (const Piece& record : earlier) {
        if (record.name.empty()) continue;
        if (const auto shared = precedes_damage.find(key_of(record));
            shared != precedes_damage.end()) {
            is_in_damage = shared->second;
        } else if (is_in_damage) {
            records.push_back(record);
        }
    }
}

State state_of(const StatePieces& pieces) {
    std::string text;
    for (const Piece& piece : pieces.general) text += piece.text;
    for (const auto& [url, own_record, records] : pieces.projects) {
        text += own_record.empty()
                    ? fmt::format("<project><master_url>{}</master_url></project>", xml_escape(url))
                    : std::string{own_record};
        for (const Piece& record : records) text += record.name.empty() ? "" : record.text;
    }
    const auto document = XmlDocument::from_boinc(fmt::format("<{0}>{1}</{0}>", salvage_root, text),
                                                  salvage_root, state_file);
    return document ? read_state_records(document->root()).value : State{};
}

}  // namespace

State salvage_state(std::string_view damaged, std::string_view earlier,
                    std::span<const std::string> attached) {
    std::vector<std::string> urls{attached.begin(), attached.end()};
    const StatePieces older = sorted_pieces_of(earlier, urls);
    for (const ProjectPieces& project : older.projects) {
        if (std::ranges::none_of(
                urls, [&](const std::string& url) { return same_project(url, project.url); }))
            urls.push_back(project.url);
    }
    StatePieces pieces = sorted_pieces_of(damaged, urls);

    for (const Piece& piece : older.general) {
        if (std::ranges::count(pieces.general, piece.name, &Piece::name) == 0)
            pieces.general.push_back(piece);
    }
    std::vector<std::string> set_back;
    for (const ProjectPieces& old : older.projects) {
        ProjectPieces& project = pieces.project(old.url);
        if (project.own_record.empty()) {
            project.own_record = old.own_record;
            project.records.insert(project.records.begin(), Piece{});
            set_back.push_back(old.url);
        }
        fill_in(project.records, old.records);
    }
    State state = state_of(pieces);
    // The lost record may have been one contact ahead, and a number must never go back.
    for (Project& project : state.projects) {
        if (std::ranges::count(set_back, project.url) > 0)
            project.rpc_seqno = std::min(project.rpc_seqno, 1 << 30) + 1;
    }
    return state;
}

}  // namespace divvy
