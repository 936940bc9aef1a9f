// The picture of a GPU's compute units, coloured by who holds them.
#pragma once

#include <QWidget>

#include "connection/records.h"
#include "models/gpus/patches.h"

namespace divvy::manager {

class UnitMap : public QWidget {
public:
    UnitMap();

    void show_gpu(const GpuReport& gpu, bool is_preview, const Rows<ProjectRow>& projects);

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    QRectF field() const;
    QRectF rect_of(const Patch& patch) const;
    void paint_patch(QPainter& painter, const Patch& patch) const;
    void paint_name(QPainter& painter, const Patch& patch) const;
    void paint_units(QPainter& painter) const;
    void paint_scale(QPainter& painter) const;

    int units_ = 1;
    bool is_preview_ = false;
    std::vector<Patch> patches_;
    Rows<ProjectRow> projects_;
};

}  // namespace divvy::manager
