// One GPU's controls: BOINC's slider, one for each project, and the two switches.
#pragma once

#include <QCheckBox>
#include <QGridLayout>

#include "models/gpus/share_control.h"
#include "views/gpus/share_slider.h"
#include "views/widgets/widgets.h"

namespace divvy::manager {

class SliderGrid : public QWidget {
public:
    SliderGrid(ShareControl& control, const Mirror& client) : control_{control}, client_{client} {}

    // Says whether its widgets were made afresh.
    bool refresh();

private:
    struct Line {
        ShareSlider* slider = nullptr;
        QLabel* asked = nullptr;
        QLabel* measured = nullptr;
        QCheckBox* is_automatic = nullptr;
    };

    void build();
    Line add_line(QGridLayout* grid, const QString& label, const QString& name);
    void add_project(QGridLayout* grid, const ProjectRow& project);
    QCheckBox* add_switch(const QString& text, const std::function<void(Sliders&, bool)>& change);
    void show_project(const Line& line, const ProjectRow& project, const Sliders& sliders);

    ShareControl& control_;
    const Mirror& client_;
    Rows<ProjectRow> projects_;
    QStringList built_for_;
    Line most_;
    std::vector<Line> lines_;
    QCheckBox* keeps_unit_ = nullptr;
    QCheckBox* keeps_while_idle_ = nullptr;
    QCheckBox* never_mixes_ = nullptr;
};

}  // namespace divvy::manager
