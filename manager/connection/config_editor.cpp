#include "connection/config_editor.h"

#include "connection/calls.h"
#include "connection/text.h"
#include "model/base/text.h"
#include "wire/config/policy_edit.h"

namespace divvy::manager {
namespace {

// Divvy keeps the <gpu_partition> of a file that is replaced by one without.
Result<std::string> without_later_policy(const std::string& old, const std::string& now) {
    if (!contains(now, "<gpu_partition")) return old;
    return with_policy_of("<cc_config><gpu_partition/></cc_config>",
                          old.empty() ? "<cc_config>\n</cc_config>" : old);
}

}  // namespace

void ConfigEditor::apply(const QString& title, const PolicyChange& change, const Done& done) {
    const Work work = [this, change](const Done& then) {
        session_.ask(policy_call("set_gpu_policy", change), this,
                     [then](const Reply& reply) { then(reply.map([](const XmlDocument&) {})); });
    };
    record(title, work, done);
}

void ConfigEditor::edit(const QString& title, const Edit& edit, const Done& done) {
    record(
        title,
        [this, edit](const Done& then) { edit_settings(session_, config_file(), edit, then); },
        done);
}

void ConfigEditor::undo() {
    reverse(done_, undone_);
}

void ConfigEditor::redo() {
    reverse(undone_, done_);
}

void ConfigEditor::forget_all() {
    done_.clear();
    undone_.clear();
    Q_EMIT history_changed();
}

void ConfigEditor::enqueue(const Work& work, const Done& done) {
    jobs_.emplace_back([this, work, done] {
        work([this, done](const Result<>& outcome) {
            session_.catch_up(this, [this, done, outcome] {
                jobs_.pop_front();
                if (!jobs_.empty()) jobs_.front()();
                Q_EMIT history_changed();
                done(outcome);
            });
        });
    });
    if (jobs_.size() == 1) jobs_.front()();
}

// The client may lay the text out in its own way, so the file is read afterwards too.
void ConfigEditor::watch(const Work& work, const std::function<void(const Result<Step>&)>& then) {
    using Text = Result<std::string>;
    read_settings(session_, config_file(), this, [this, work, then](const Text& before) {
        if (!before) return then(error_of(before));
        work([this, then, before](const Result<>& outcome) {
            if (!outcome) return then(error_of(outcome));
            read_settings(session_, config_file(), this, [then, before](const Text& after) {
                then(after.map([&](const std::string& text) { return Step{{}, *before, text}; }));
            });
        });
    });
}

void ConfigEditor::record(const QString& title, const Work& work, const Done& done) {
    const Work recorded = [this, title, work](const Done& then) {
        watch(work, [this, title, then](const Result<Step>& step) {
            then(step.map([&](const Step& made) {
                if (made.before == made.after) return;
                done_.push_back({title, made.before, made.after});
                undone_.clear();
            }));
        });
    };
    enqueue(recorded, done);
}

// Undoing a step is a step of its own, whose undoing is the redo.
void ConfigEditor::reverse(std::vector<Step>& from, std::vector<Step>& to) {
    const Work reversal = [this, &from, &to](const Done& then) {
        if (from.empty()) return then({});
        const Step last = from.back();
        const Edit back = [last](const std::string& now) {
            return replacing(last.after, last.before)(now).and_then(
                [&](const std::string& old) { return without_later_policy(old, now); });
        };
        watch(
            [this, back](const Done& next) { edit_settings(session_, config_file(), back, next); },
            [this, &from, &to, last, then](const Result<Step>& step) {
                if (!step || from.empty()) {
                    forget_all();
                    return then(step.map([](const Step&) {}));
                }
                from.pop_back();
                if (!from.empty() && from.back().after == last.before)
                    from.back().after = step->after;
                to.push_back({last.title, step->before, step->after});
                then({});
            });
    };
    enqueue(reversal, [this](const Result<>& outcome) {
        if (!outcome) Q_EMIT failed(qt(outcome.error()));
    });
}

}  // namespace divvy::manager
