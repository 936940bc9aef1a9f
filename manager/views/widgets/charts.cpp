#include "views/widgets/charts.h"

#include <QGraphicsLayout>
#include <QGridLayout>
#include <QLineSeries>
#include <algorithm>

#include "models/quantities.h"
#include "views/widgets/theme.h"
#include "views/widgets/widgets.h"

namespace divvy::manager {

ChartView::ChartView(const QString& name) {
    setAccessibleName(name);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setRenderHint(QPainter::Antialiasing);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setMinimumSize(12 * em(this), 10 * em(this));
    chart()->legend()->hide();
    chart()->setBackgroundVisible(false);
    chart()->setMargins({});
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    chart()->setLocalizeNumbers(true);
}

void ChartView::changeEvent(QEvent* event) {
    QChartView::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) take_colours();
}

void ChartView::wheelEvent(QWheelEvent* event) {
    event->ignore();
}

void ChartView::take_colours() {
    const QColor base = palette().color(QPalette::Base);
    setBackgroundBrush(base);
    for (QAbstractAxis* axis : chart()->axes()) {
        axis->setLabelsColor(palette().color(QPalette::PlaceholderText));
        axis->setLabelsFont(font());
        axis->setGridLineColor(blend(base, palette().color(QPalette::Text), 0.1));
        axis->setLineVisible(false);
        axis->setTruncateLabels(false);
    }
}

LineChart::LineChart(const QString& name) : ChartView{name} {
    chart()->addAxis(time_, Qt::AlignBottom);
    chart()->addAxis(value_, Qt::AlignLeft);
    take_colours();
}

void LineChart::show_curves(const std::vector<Curve>& curves, const Frame& frame,
                            const Rows<ProjectRow>& projects) {
    while (chart()->series().size() > std::ssize(curves)) delete chart()->series().constLast();
    while (chart()->series().size() < std::ssize(curves)) {
        auto* const series = new QLineSeries;
        chart()->addSeries(series);
        series->attachAxis(time_);
        series->attachAxis(value_);
    }
    double top = 1;
    for (qsizetype i = 0; const Curve& curve : curves) {
        auto* const series = static_cast<QLineSeries*>(chart()->series().at(i++));
        series->setPen(QPen{colour_of(curve.project_url, projects), curve.is_dashed ? 1.2 : 2.2,
                            curve.is_dashed ? Qt::DashLine : Qt::SolidLine, Qt::FlatCap});
        series->setPointsVisible(!frame.is_in_percent && curve.points.size() == 1);
        series->setMarkerSize(4);
        series->replace(curve.points);
        for (const QPointF& point : curve.points) top = std::max(top, point.y());
    }
    time_->setFormat(frame.time_format);
    time_->setTickCount(frame.steps + 1);
    time_->setRange(date_of(frame.from), date_of(frame.to));
    // Four steps of a round size.
    const double magnitude = std::pow(10, std::floor(std::log10(std::max(top / 4, 1.0))));
    value_->setRange(
        0, frame.is_in_percent ? 100 : 4 * magnitude * std::ceil(top * 1.02 / 4 / magnitude));
    value_->setLabelFormat(frame.is_in_percent ? "%.0f%" : "%.0f");
}

RingChart::RingChart(const QString& name) : ChartView{name} {
    ring_->setHoleSize(0.55);
    ring_->setPieSize(0.95);
    chart()->addSeries(ring_);
    take_colours();
}

void RingChart::show_parts(const std::vector<std::pair<double, QColor>>& parts) {
    ring_->clear();
    for (const auto& [size, colour] : parts) {
        QPieSlice* const slice = ring_->append({}, std::max(size, 0.0));
        slice->setBrush(colour);
        slice->setPen(Qt::NoPen);
    }
}

void Legend::show_entries(const std::vector<Entry>& entries) {
    if (std::exchange(entries_, entries) == entries) return;
    remove_children(this);
    auto* const grid = new QGridLayout{this};
    grid->setColumnStretch(1, 1);
    grid->setRowStretch(0, 1);
    for (const auto& [colour, name, figure] : entries) {
        const int row = grid->rowCount();
        grid->addWidget(swatch(colour), row, 0);
        grid->addWidget(plain_label(fontMetrics().elidedText(name, Qt::ElideRight, 12 * em(this))),
                        row, 1);
        grid->addWidget(plain_label(figure), row, 2, Qt::AlignRight);
    }
    grid->setRowStretch(grid->rowCount(), 1);
}

}  // namespace divvy::manager
