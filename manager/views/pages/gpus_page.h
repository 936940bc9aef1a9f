// The first page: a card for each GPU, or the reason why there is none.
#pragma once

#include <QVBoxLayout>

#include "views/widgets/page.h"

namespace divvy::manager {

class Banner;
class GpuCard;

class GpusPage : public Page {
public:
    // The actions become buttons above the cards.
    GpusPage(const Desk& desk, const QList<QAction*>& actions, QAction* add_project);

private:
    void refresh();
    void explain_absence();
    QString hold_up() const;

    QVBoxLayout* list_ = new QVBoxLayout;
    std::vector<GpuCard*> cards_;
    QString computer_;
    Banner* hold_up_;
    QWidget* bar_ = new QWidget;
    QWidget* no_projects_;
    QWidget* absence_ = new QWidget;
    QLabel* absence_title_ = heading({}, 1.4);
    QLabel* absence_text_ = paragraph();
};

}  // namespace divvy::manager
