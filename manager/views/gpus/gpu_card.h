// All about one GPU, on one card.
#pragma once

#include "models/gpu_words.h"
#include "views/gpus/slider_grid.h"
#include "views/gpus/unit_map.h"
#include "views/widgets/page.h"
#include "views/widgets/panel.h"

namespace divvy::manager {

class GpuCard : public Panel {
public:
    GpuCard(const Desk& desk, const GpuReport& gpu);

    const std::string& id() const { return control_.live().id; }
    void follow(const GpuReport& gpu) { control_.follow(gpu); }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();
    void show_remarks(const std::vector<Remark>& remarks);

    const Mirror& client_;
    ShareControl control_;
    QLabel* title_ = heading({}, 1.25);
    QLabel* facts_ = faint(paragraph());
    QLabel* sensors_ = paragraph();
    QLabel* why_unused_ = paragraph();
    QCheckBox* is_used_;
    QWidget* body_ = new QWidget;
    QBoxLayout* halves_ = new QBoxLayout{QBoxLayout::TopToBottom};
    UnitMap* map_ = new UnitMap;
    SliderGrid* sliders_;
    QWidget* remarks_ = new QWidget;
    std::vector<Remark> remarks_shown_;
};

}  // namespace divvy::manager
