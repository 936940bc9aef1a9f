// The page of tasks: what runs where, and why the others wait.
#include <QFileInfo>
#include <QProcess>

#include "connection/text.h"
#include "models/columns.h"
#include "models/plain_text.h"
#include "models/statuses.h"
#include "views/pages/list_page.h"
#include "views/pages/pages.h"
#include "wire/gui_rpc/explanation_rpc.h"

namespace divvy::manager {
namespace {

bool is_unfinished(const TaskRow& task) {
    return stage_of(task) < Stage::finished;
}

class TasksPage : public ListPageOf<TaskRow> {
public:
    explicit TasksPage(const Desk& desk)
        : ListPageOf{desk, task_table(desk.client()->status, nullptr), Tr::tr("Tasks"),
                     Tr::tr("There are no tasks. A project sends them soon after you add it.")} {
        add_order(Tr::tr("Suspend"), "suspend_result",
                  [](const TaskRow& task) { return is_unfinished(task) && !task.is_suspended; });
        add_order(Tr::tr("Resume"), "resume_result",
                  [](const TaskRow& task) { return task.is_suspended; });
        add_command(
            Tr::tr("Abort…"), [this] { abort(); }, any(is_unfinished), QKeySequence::Delete);
        add_command(
            Tr::tr("Properties"), [this] { describe(); }, one(), Qt::ALT | Qt::Key_Return);
        add_command(
            Tr::tr("Show graphics"), [this] { show_graphics(); },
            one([this](const TaskRow& task) { return has_graphics(task); }), {}, Use::rare);
        connect(view_, &TableView::activated, this, [this] { describe(); });
        add_filter(count_);
        add_filter(stage_filter());
        view_->sortByColumn(task_status_column, Qt::AscendingOrder);

        follow({&Mirror::tasks_changed}, [this] {
            show_rows(desk_.client()->tasks.rows);
            count_->setText(
                Tr::tr("In all: %1").arg(QLocale{}.toString(table_->unfiltered_count())));
        });
        follow({&Mirror::status_changed}, [this] {
            std::array<int, 3> reasons{};
            std::ranges::transform(desk_.client()->status.activities, reasons.begin(),
                                   &ActivityStatus::suspend_reason);
            if (std::exchange(reasons_, reasons) != reasons) table_->refresh();
        });
    }

private:
    QComboBox* stage_filter() {
        auto* const filter = choice_box(
            Tr::tr("Tasks to show"), {Tr::tr("All tasks"), Tr::tr("Begun"), Tr::tr("Not running"),
                                      Tr::tr("Finished"), Tr::tr("GPU tasks")});
        connect(filter, &QComboBox::currentIndexChanged, this, [this](int choice) {
            const std::array<Test, 5> tests{
                nullptr, [](const TaskRow& task) { return task.has_begun; },
                [](const TaskRow& task) {
                    return is_unfinished(task) && stage_of(task) != Stage::running;
                },
                [](const TaskRow& task) { return !is_unfinished(task); },
                [](const TaskRow& task) { return task.resources.contains(u"GPU"); }};
            table_->show_only(tests.at(choice));
        });
        return filter;
    }

    void abort() {
        const Rows<TaskRow> tasks = selected(is_unfinished);
        confirm(this,
                tasks.size() == 1 ? Tr::tr("Abort %1?").arg(tasks[0]->name)
                                  : Tr::tr("Abort the selected tasks (%1)?").arg(tasks.size()),
                Tr::tr("The work done so far is lost, and earns no credit."), Tr::tr("Abort"),
                ordering("abort_result", tasks));
    }

    // Stock BOINC refuses the call, and explains nothing.
    void describe() {
        if (!one()()) return;
        const auto task = selected().front();
        desk_.session.ask(
            call_of("explain", {{"name", task->name}}), this, [this, task](const Reply& reply) {
                const Explanation why =
                    reply ? read_explanation(reply->root().child("explanation")) : Explanation{};
                show_properties(this, task->name,
                                properties_of(*task, desk_.client()->status, why));
            });
    }

    // Only a program among the projects' files is ever run.
    bool has_graphics(const TaskRow& task) const {
        if (!task.is_running || !desk_.session.computer().is_local()) return false;
        const QString projects =
            QFileInfo{task.slot_folder + "/../../projects"}.canonicalFilePath();
        const QFileInfo program{task.graphics_program};
        return web_url(task.graphics_url) ||
               (!projects.isEmpty() && program.isExecutable() &&
                program.canonicalFilePath().startsWith(projects + '/'));
    }

    void show_graphics() {
        const auto task = selected().front();
        if (web_url(task->graphics_url)) return open_link(task->graphics_url);
        if (!QProcess::startDetached(task->graphics_program, {}, task->slot_folder))
            desk_.complain(Tr::tr("%1 cannot be started.").arg(task->graphics_program));
    }

    QLabel* count_ = faint(plain_label());
    std::array<int, 3> reasons_{};
};

}  // namespace

QWidget* tasks_page(const Desk& desk) {
    return new TasksPage{desk};
}

}  // namespace divvy::manager
