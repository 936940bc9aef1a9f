// A list of like elements of a settings file, with buttons to add, change and remove one.
#pragma once

#include "models/forms/form.h"
#include "views/widgets/table_view.h"

namespace divvy::manager {

class RuleList : public QWidget {
public:
    // `place` names the elements.
    RuleList(Draft& draft, Section section, Place place);

private:
    void refresh();
    void edit(const std::shared_ptr<const RuleRow>& rule);
    void edit_selected();
    void remove_selected();

    Draft& draft_;
    Section section_;
    Place place_;
    TableOf<RuleRow>* table_;
    TableView* view_;
};

}  // namespace divvy::manager
