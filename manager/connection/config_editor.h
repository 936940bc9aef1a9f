// Changes to cc_config.xml, made one after another, each of which can be undone.
#pragma once

#include <deque>

#include "connection/settings_file.h"
#include "model/config/policy_change.h"

namespace divvy::manager {

class ConfigEditor : public QObject {
    Q_OBJECT

public:
    explicit ConfigEditor(Session& session) : session_{session} {}

    // `done` is called once the session's mirror shows the outcome.
    void apply(const QString& title, const PolicyChange& change, const Done& done);
    void edit(const QString& title, const Edit& edit, const Done& done);

    // Neither overwrites what was edited by hand since.
    void undo();
    void redo();
    void forget_all();

    // Empty if there is nothing to undo or redo.
    QString undo_title() const { return done_.empty() ? QString{} : done_.back().title; }
    QString redo_title() const { return undone_.empty() ? QString{} : undone_.back().title; }

Q_SIGNALS:
    void history_changed();
    void failed(const QString& cause);

private:
    // The file before and after.
    struct Step {
        QString title;
        std::string before;
        std::string after;
    };
    using Work = std::function<void(const Done&)>;

    void enqueue(const Work& work, const Done& done);
    void record(const QString& title, const Work& work, const Done& done);
    void watch(const Work& work, const std::function<void(const Result<Step>&)>& then);
    void reverse(std::vector<Step>& from, std::vector<Step>& to);

    Session& session_;
    std::deque<std::function<void()>> jobs_;  // the first is under way
    std::vector<Step> done_;
    std::vector<Step> undone_;
};

}  // namespace divvy::manager
