// Charts that follow the theme. Qt Charts takes labels for HTML, so no name is ever given to it.
#pragma once

#include <QChartView>
#include <QDateTimeAxis>
#include <QPieSeries>
#include <QValueAxis>

#include "models/gpus/curves.h"

namespace divvy::manager {

class ChartView : public QChartView {
protected:
    explicit ChartView(const QString& name);
    void changeEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void take_colours();
};

class LineChart : public ChartView {
public:
    struct Frame {
        Time from;
        Time to;
        QString time_format;
        int steps = 4;
        bool is_in_percent = false;
    };

    explicit LineChart(const QString& name);

    void show_curves(const std::vector<Curve>& curves, const Frame& frame,
                     const Rows<ProjectRow>& projects);

private:
    QDateTimeAxis* time_ = new QDateTimeAxis;
    QValueAxis* value_ = new QValueAxis;
};

class RingChart : public ChartView {
public:
    explicit RingChart(const QString& name);

    void show_parts(const std::vector<std::pair<double, QColor>>& parts);

private:
    QPieSeries* ring_ = new QPieSeries;
};

// Names beside their colours, each with a figure.
class Legend : public QWidget {
public:
    struct Entry {
        QColor colour;
        QString name;
        QString figure;

        friend bool operator==(const Entry&, const Entry&) = default;
    };

    void show_entries(const std::vector<Entry>& entries);

private:
    std::vector<Entry> entries_;
};

}  // namespace divvy::manager
