#include "models/table.h"

#include <algorithm>

#include "models/plain_text.h"

namespace divvy::manager {

int Table::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(shown_.size());
}

int Table::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(layout_.columns.size());
}

QVariant Table::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Item& item = shown_.at(index.row());
    const Column<Item>& column = layout_.columns.at(index.column());
    switch (role) {
        case Qt::DisplayRole: return column.text(item);
        case Qt::ToolTipRole: return tool_tip(column.text(item));
        case Qt::TextAlignmentRole: return headerData(index.column(), Qt::Horizontal, role);
        case bar_role: return column.has_bar ? column.number(item) : QVariant{};
        case tone_role: return static_cast<int>(layout_.tone ? layout_.tone(item) : Tone::normal);
        default: return {};
    }
}

QVariant Table::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
    const Column<Item>& column = layout_.columns.at(section);
    if (role == Qt::TextAlignmentRole)
        return (Qt::AlignVCenter | (column.number ? Qt::AlignRight : Qt::AlignLeft)).toInt();
    return role == Qt::DisplayRole ? column.title : QVariant{};
}

void Table::sort(int column, Qt::SortOrder order) {
    sort_column_ = column < columnCount() ? column : -1;
    sort_order_ = order;
    refresh();
}

void Table::search(const QString& words) {
    words_ = words.split(' ', Qt::SkipEmptyParts);
    refresh();
}

void Table::set_condition(std::function<bool(const Item&)> condition) {
    condition_ = std::move(condition);
    refresh();
}

void Table::refresh() {
    become(arranged());
}

// Most updates are the progress of a few tasks, and cost no more than that.
void Table::set_items(std::vector<Item> items) {
    constexpr int most_single_changes = 200;
    const std::vector<Item> old = std::exchange(items_, std::move(items));
    bool is_done = old.size() == items_.size();
    for (std::size_t i = 0, changes = 0; is_done && i < old.size(); ++i) {
        if (old[i] == items_[i]) continue;
        is_done = ++changes <= most_single_changes && replace_in_place(old[i], items_[i]);
    }
    if (!is_done) refresh();
}

bool Table::replace_in_place(const Item& old, const Item& fresh) {
    if (layout_.key(old) != layout_.key(fresh)) return false;
    const auto place = std::ranges::find(shown_, old);
    if (is_shown(fresh) != (place != shown_.end())) return false;
    if (place == shown_.end()) return true;
    const SortKey key = sort_key(fresh);
    const bool stays = compare(key, sort_key(old)) == 0 ||
                       ((place == shown_.begin() || compare(sort_key(place[-1]), key) < 0) &&
                        (place + 1 == shown_.end() || compare(key, sort_key(place[1])) < 0));
    if (!stays) return false;
    *place = fresh;
    const auto row = static_cast<int>(place - shown_.begin());
    // A view repaints all of itself for a change of more than one cell.
    for (int column = 0; column < columnCount(); ++column)
        Q_EMIT dataChanged(index(row, column), index(row, column));
    return true;
}

bool Table::is_shown(const Item& item) const {
    if (condition_ && !condition_(item)) return false;
    return std::ranges::all_of(words_, [&](const QString& word) {
        return std::ranges::any_of(layout_.columns, [&](const Column<Item>& column) {
            return !column.number && column.text(item).contains(word, Qt::CaseInsensitive);
        });
    });
}

Table::SortKey Table::sort_key(const Item& item) const {
    if (sort_column_ < 0) return {};
    const Column<Item>& column = layout_.columns.at(sort_column_);
    if (column.number) return {column.number(item), {}};
    return {column.rank ? column.rank(item) : 0.0, column.text(item).toCaseFolded()};
}

int Table::compare(const SortKey& a, const SortKey& b) const {
    const int order = a.number == b.number ? a.text.compare(b.text) : a.number < b.number ? -1 : 1;
    return sort_order_ == Qt::AscendingOrder ? order : -order;
}

std::vector<Table::Item> Table::arranged() const {
    std::vector<std::pair<SortKey, const Item*>> keyed;
    keyed.reserve(items_.size());
    for (const Item& item : items_) {
        if (is_shown(item)) keyed.emplace_back(sort_key(item), &item);
    }
    const auto is_before = [this](const auto& a, const auto& b) {
        return compare(a.first, b.first) < 0;
    };
    if (!std::ranges::is_sorted(keyed, is_before)) std::ranges::stable_sort(keyed, is_before);
    std::vector<Item> target;
    target.reserve(keyed.size());
    for (const auto& [key, item] : keyed) target.push_back(*item);
    return target;
}

// New rows are added at the end, all are moved to their places, and those that are left over fall
// off the end. So any change takes three signals.
void Table::become(std::vector<Item> target) {
    const auto kept = static_cast<int>(target.size());
    QHash<QString, int> places;
    places.reserve(kept);
    for (int row = kept - 1; row >= 0; --row) places.insert(layout_.key(target[row]), row);
    std::vector<int> destinations;
    std::vector<bool> is_placed(target.size());
    int next_beyond = kept;
    for (const Item& item : shown_) {
        const auto found = places.constFind(layout_.key(item));
        const bool stays = found != places.constEnd() && !is_placed[*found];
        if (stays) is_placed[*found] = true;
        destinations.push_back(stays ? *found : next_beyond++);
    }
    if (next_beyond > rowCount()) {
        beginInsertRows({}, rowCount(), next_beyond - 1);
        for (int row = 0; row < kept; ++row) {
            if (is_placed[row]) continue;
            shown_.push_back(target[row]);
            destinations.push_back(row);
        }
        endInsertRows();
    }
    if (!std::ranges::is_sorted(destinations) || rowCount() > kept) {
        const auto move = [&] { move_rows(destinations, kept); };
        mover ? mover(destinations, kept, move) : move();
    }
    if (rowCount() > kept) {
        beginRemoveRows({}, kept, rowCount() - 1);
        shown_.resize(kept);
        endRemoveRows();
    }
    shown_ = std::move(target);
    if (kept > 0) Q_EMIT dataChanged(index(0, 0), index(kept - 1, columnCount() - 1));
}

// A selection must not follow a row that is leaving, or the view would scroll to the end.
void Table::move_rows(const std::vector<int>& destinations, int kept) {
    Q_EMIT layoutAboutToBeChanged({}, VerticalSortHint);
    std::vector<Item> moved(shown_.size());
    for (std::size_t row = 0; row < shown_.size(); ++row)
        moved[destinations[row]] = std::move(shown_[row]);
    shown_ = std::move(moved);
    const QModelIndexList old = persistentIndexList();
    QModelIndexList fresh;
    for (const QModelIndex& each : old) {
        const int row = destinations[each.row()];
        fresh << (row < kept ? index(row, each.column()) : QModelIndex{});
    }
    changePersistentIndexList(old, fresh);
    Q_EMIT layoutChanged({}, VerticalSortHint);
}

}  // namespace divvy::manager
