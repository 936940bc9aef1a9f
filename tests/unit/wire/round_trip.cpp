#include "wire/round_trip.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <span>

#include "model/base/text.h"
#include "state/account_manager.h"
#include "state/new_work.h"
#include "wire/gui_rpc/status_rpc.h"
#include "wire/records/fields.h"
#include "wire/server/account_manager.h"
#include "wire/server/scheduler_reply.h"
#include "wire/server/scheduler_request.h"
#include "wire/server/upload.h"
#include "wire/state/account_file.h"
#include "wire/state/journal.h"
#include "wire/state/own_files.h"
#include "wire/state/state_file.h"

namespace divvy {
namespace {

constexpr Time reply_time{Seconds{1.7e9}};

constexpr const char* reply_head = R"(<scheduler_reply>
<master_url>https://NAME.example/</master_url><project_name>Project NAME</project_name>
<request_delay>7</request_delay><next_rpc_delay>3600</next_rpc_delay><hostid>7</hostid>
<message priority="notice">Hello</message><userid>5</userid><teamid>6</teamid>
<user_name>A &amp;amp; B</user_name><team_name>Team</team_name><email_hash>00ff</email_hash>
<cross_project_id>11ee</cross_project_id><external_cpid>22dd</external_cpid>
<user_create_time>1e9</user_create_time><host_venue>home</host_venue><send_job_log>1</send_job_log>
<user_total_credit>12.5</user_total_credit><no_rsc_apps>ATI</no_rsc_apps><symstore>s</symstore>
<trickle_up_urls><url>https://NAME.example/copy</url></trickle_up_urls><strict_memory_bound/>
<code_sign_key>
1024
00ff
.
</code_sign_key>
<project_preferences><resource_share>50</resource_share><venue name="home"><no_rsc>CPU</no_rsc>
<project_specific><colour>red</colour></project_specific></venue></project_preferences>
<gui_urls><gui_url><name>Home</name><description>News</description><url>https://NAME.example/</url>
</gui_url></gui_urls>
<app><name>fold</name><user_friendly_name>Folding</user_friendly_name><sporadic/></app>
<file_info><name>fold.bin</name><url>https://NAME.example/fold.bin</url><nbytes>9</nbytes>
<executable/><sticky/><sticky_lifetime>60</sticky_lifetime><file_signature>
00ff
.
</file_signature></file_info>
<app_version><app_name>fold</app_name><version_num>1</version_num><platform>linux</platform>
<plan_class>gpu</plan_class><api_version>7.20.5</api_version><avg_ncpus>0.5</avg_ncpus>
<flops>1e9</flops><cmdline>--fast</cmdline><gpu_ram>1e8</gpu_ram><needs_network/>
<dont_throttle/>
<coproc><type>NVIDIA</type><count>0.5</count></coproc>
<divvy_needs><divvy_min_units>2</divvy_min_units><divvy_flops_share>0.5</divvy_flops_share>
</divvy_needs><file_ref><file_name>fold.bin</file_name><main_program/></file_ref></app_version>
<project_files><file_ref><file_name>fold.bin</file_name><open_name>icon</open_name></file_ref>
</project_files>
)";

constexpr const char* reply_task =
    R"(<file_info><name>TASK_in</name><url>https://NAME.example/in</url>
<nbytes>8</nbytes><md5_cksum>00ff</md5_cksum></file_info>
<workunit><name>TASK_wu</name><app_name>fold</app_name><command_line>--n 1</command_line>
<rsc_fpops_est>1e12</rsc_fpops_est><rsc_fpops_bound>1e14</rsc_fpops_bound>
<rsc_memory_bound>1e8</rsc_memory_bound><rsc_disk_bound>1e8</rsc_disk_bound><note><x>1</x></note>
<avg_ncpus>2</avg_ncpus><flops>2e9</flops><cmdline>--own</cmdline><plan_class>own</plan_class>
<file_ref><file_name>TASK_in</file_name><open_name>in</open_name><hint>2</hint></file_ref></workunit>
<file_info><name>TASK_out</name><generated_locally/><url>https://NAME.example/up</url>
<max_nbytes>1000</max_nbytes><xml_signature>00ff</xml_signature></file_info>
<result><name>TASK</name><wu_name>TASK_wu</wu_name><version_num>1</version_num>
<platform>linux</platform><plan_class>gpu</plan_class><report_deadline>1.8e9</report_deadline>
<file_ref><file_name>TASK_out</file_name><open_name>out</open_name></file_ref></result>
)";

// Works with the lists of fields, as XmlWriter does, but hides no difference.
class FieldList {
public:
    void field(std::string_view name, const auto& value) {
        text += fmt::format("{}={}\n", name, shown(value));
    }
    void flag(std::string_view name, bool value) { field(name, value); }
    void label(std::string_view name, const auto& value, std::size_t /*longest*/ = 0) {
        field(name, value);
    }
    void verbatim(std::string_view name, const std::string& value) { field(name, value); }
    void rest(const std::string& xml) { field("unknown", xml); }

    template <class T>
    void record(std::string_view name, const std::optional<T>& value, auto list) {
        field(name, value.has_value());
        if (value) list(*this, *value);
    }
    template <class T>
    void record(std::string_view name, const std::vector<T>& values, auto list) {
        field(name, values.size());
        for (const T& value : values) list(*this, value);
    }

    std::string text;

private:
    static std::string shown(const std::string& value) {
        return fmt::format("{}:{}", value.size(), value);
    }
    static std::string shown(double value) {
        return fmt::format("{:.6f}", std::round(value * 1e6) == 0 ? 0 : value);
    }
    static std::string shown(Seconds value) { return shown(value.count()); }
    static std::string shown(Time value) { return shown(value.time_since_epoch()); }
    static std::string shown(Bytes value) { return shown(value.count); }
    static std::string shown(Share value) { return shown(value.millionths()); }
    template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
    static std::string shown(T value) { return std::to_string(static_cast<std::int64_t>(value)); }
    static std::string shown(const std::vector<std::string>& values) {
        return fmt::format("{}:{}", values.size(), join(values, "\n"));
    }
    template <class T>
    static std::string shown(const std::optional<T>& value) {
        return value ? shown(*value) : "none";
    }
};

void take_reply_of(State& state, Project& project, const SchedulerReply& reply) {
    accept_reply(state, project, reply, {}, reply_time, 0.5);
    if (!reply.code_sign_key.empty()) project.code_sign_key = reply.code_sign_key;
    accept_preferences(
        project, read_project_preferences(project.account.preferences, project.user_info.venue));
}

bool is_xml_text(std::string_view text) {
    for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
        length = utf8_length(text);
        if (length == 0 ||
            (static_cast<unsigned char>(text[0]) < ' ' && !trim(text.substr(0, 1)).empty()))
            return false;
    }
    return true;
}

class Judge {
public:
    explicit Judge(RoundTrip& trip) : faults_{trip.faults} {}

    void expect(bool holds, std::string_view fault) {
        if (!holds) faults_.emplace_back(fault);
    }

    void expect_equal(const std::string& kept, const std::string& reread, std::string_view what) {
        if (kept == reread) return;
        const std::size_t at = std::max<std::ptrdiff_t>(
            std::ranges::mismatch(kept, reread).in1 - kept.begin() - 60, 0);
        faults_.push_back(fmt::format("{}: [{}] became [{}]", what, kept.substr(at, 200),
                                      reread.substr(at, 200)));
    }

    // By a parser without any of Divvy's allowances for BOINC.
    void expect_xml(const std::string& text, const char* child, std::size_t count) {
        pugi::xml_document document;
        const bool is_parsed = document.load_buffer(text.data(), text.size(), pugi::parse_default,
                                                    pugi::encoding_utf8);
        const auto found = document.document_element().children(child);
        expect(is_parsed && is_xml_text(text) &&
                   document.document_element().next_sibling().empty() &&
                   static_cast<std::size_t>(std::distance(found.begin(), found.end())) == count,
               fmt::format("{} is no XML with {} <{}>", text.substr(0, text.find('\n')), count,
                           child));
    }

    void check_state(const State& state) {
        const auto written = write_checked_state(state, {});
        if (!written || !written->problems.empty())
            return expect(false, "the state was not stored whole");
        expect_xml(written->value, "result", state.task_count());
        Result<Parsed<State>> reread = read_state(written->value, "state");
        if (!reread) return expect(false, reread.error());
        State& read = reread->value;
        expect(reread->problems.empty() && read.projects.size() == state.projects.size(),
               "the state has changed");
        for (std::size_t i = 0; i < std::min(read.projects.size(), state.projects.size()); ++i) {
            expect_equal(stored_fields(state.projects[i]), stored_fields(read.projects[i]),
                         "a project");
        }
        expect_equal(written->value, write_state(read, {}), "the state file");
        expect(read_learned(write_learned(state), read).has_value(),
               "what was learned is not read");
        check_journal(state, read);
    }

    void check_account(const Account& account) {
        const std::string text = write_account(account);
        expect_xml(text, "authenticator", 1);
        expect(read_account(text, "") == account, "the account has changed");
    }

    void check_get_state(const State& state) {
        const TaskActivity idle;
        XmlWriter out;
        write_whole_state(
            out, {state, state.host, {}, {}, reply_time},
            [](const Project&) { return ProjectActivity{}; },
            [&](const Project&, const Task&) -> const TaskActivity& { return idle; });
        const std::string text = out.finish();
        expect_xml(text, "result", state.task_count());
        // Stock tools search each line for a record's tags.
        const auto lines_with = [lines = split_lines(text)](std::string_view tag) {
            return static_cast<std::size_t>(std::ranges::count_if(
                lines, [&](const std::string& line) { return contains(line, tag); }));
        };
        expect(lines_with("<project>") == state.projects.size() &&
                   lines_with("</result>") == state.task_count() &&
                   lines_with("</client_state>") == 1,
               "a line of get_state is forged");
        expect(std::ranges::all_of(split_lines(text),
                                   [](const std::string& line) { return line.size() < 4096; }),
               "a line of get_state overflows stock's buffer");
    }

    void check_request(const State& state, const Project& project) {
        expect_xml(write_scheduler_request({.state = state,
                                            .project = project,
                                            .options = {},
                                            .preferences = {},
                                            .contact = {}}),
                   "authenticator", 1);
    }

private:
    void check_journal(const State& state, State& reread) {
        const Project& project = state.projects[1];
        const std::size_t count = std::min<std::size_t>(project.tasks.size(), 8);
        std::string journal = journal_header("md5");
        for (const Task& task : std::span{project.tasks}.last(count))
            journal += journal_entry(project, task);
        expect(!is_damaged_journal(journal) &&
                   replay_journal(journal, "md5", reread) == static_cast<int>(count),
               "an entry of the journal is lost");
        expect_equal(write_state(state, {}), write_state(reread, {}),
                     "the state after its journal");
    }

    std::vector<std::string>& faults_;
};

}  // namespace

std::string full_scheduler_reply(const std::string& name, int tasks) {
    std::string text = reply_head;
    for (int number = 0; number < tasks; ++number)
        text += replace_all(reply_task, "TASK", name + std::to_string(number));
    return replace_all(text, "NAME", name) + "</scheduler_reply>\n";
}

std::string full_manager_reply() {
    return R"(<acct_mgr_reply><name>Manager</name><signing_key>
1024
00ff
.
</signing_key><authenticator>token</authenticator><user_name>Me</user_name><team_name>Us</team_name>
<opaque><id>5</id></opaque><user_keywords><yes>1</yes></user_keywords><dynamic/>
<repeat_sec>7200</repeat_sec><host_venue>work</host_venue><message>Hello</message>
<account><url>https://b.example/</url><resource_share>40</resource_share><no_rsc>CPU</no_rsc>
<user_total_ec>9</user_total_ec></account></acct_mgr_reply>)";
}

State state_of_three_projects() {
    State state;
    for (const std::string name : {"a", "b", "c"}) {
        const std::string url = "https://" + name + ".example/";
        Project& project =
            state.projects.emplace_back(Project{.url = url, .account = {url, "key"}});
        take_reply_of(state, project,
                      read_scheduler_reply(full_scheduler_reply(name, 3)).value().value);
    }
    return state;
}

std::string stored_fields(const Project& project) {
    FieldList list;
    fields::project_status(list, project);
    list.field("schedulers", project.scheduler_urls);
    list.field("key", project.code_sign_key);
    list.field("refused", project.resources_refused_by_manager);
    list.record("app", project.apps, fields::app);
    list.record("app_version", project.versions, fields::app_version);
    list.record("own", project.own_files, fields::file_ref);
    list.record("result", project.tasks, fields::task_assignment);
    for (const auto& [name, workunit] : project.workunits) fields::workunit(list, workunit);
    for (const auto& [name, file] : project.files) {
        fields::file_description(list, file);
        list.field("until", file.sticky_until);
        list.field("status", file.status());
    }
    return list.text;
}

RoundTrip round_trip_of_reply(const std::string& bytes) {
    static const State before = state_of_three_projects();
    State state = before;
    Project& project = state.projects[1];
    project.scheduler_urls = scheduler_urls_in(bytes);
    project.tasks[0].stderr_text = bytes.substr(0, 63 << 10);
    project.file("b0_out")->state = file_state::Failed{-1, read_upload_reply(bytes).message};
    RoundTrip trip;
    if (const auto reply = read_scheduler_reply(bytes)) {
        take_reply_of(state, project, reply->value);
        trip = {true, project.tasks.size() - std::min<std::size_t>(project.tasks.size(), 3)};
    }

    Judge judge{trip};
    for (const int other : {0, 2}) {
        judge.expect_equal(stored_fields(before.projects[other]),
                           stored_fields(state.projects[other]), "another project");
    }
    judge.expect(project.no_contact_before <= reply_time + std::chrono::days{1},
                 "the delay is too long");
    judge.expect(printable(project.name) == project.name, "the project's name is not plain");
    judge.check_state(state);
    judge.check_account(project.account);
    judge.check_get_state(state);
    judge.check_request(state, state.projects[0]);
    judge.check_request(state, project);
    return trip;
}

RoundTrip round_trip_of_manager_reply(const std::string& bytes) {
    static const State before = state_of_three_projects();
    const auto reply =
        read_account_manager_reply(bytes, {.url = "https://manager.example/", .login = "me"});
    if (!reply) return {};
    State state = before;
    state.account_manager = reply->manager;
    state.venue = reply->venue;
    for (const AmAccount& account : reply->accounts)
        follow_account_manager(state.projects[1], account, reply->manager.is_dynamic);

    RoundTrip trip{true};
    Judge judge{trip};
    const auto stored = [](const AccountManager& manager) {
        return fmt::format("{0}\n{1}\n{2}\n{3}\n{4}\n{5}\n{6}\n{7}\n{8}", manager.url, manager.name,
                           manager.signing_key, manager.login, manager.authenticator,
                           manager.user_name, manager.team_name, manager.opaque, manager.keywords);
    };
    const std::string login = write_manager_login_file(reply->manager);
    judge.expect_xml(login, "login", 1);
    judge.expect_equal(
        stored(reply->manager),
        stored(read_account_manager_files(write_manager_url_file(reply->manager), login)
                   .value_or(AccountManager{})),
        "the manager");
    judge.check_state(state);
    judge.check_request(state, state.projects[0]);
    return trip;
}

}  // namespace divvy
