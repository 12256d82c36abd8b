#include "app/gui/run/feed_editor.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QSpinBox>
#include <QToolButton>

#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "engine/run/evaluation.h"

namespace kernelscope {
namespace {

using Kind = TensorRecipe::Kind;

struct KindWords {
    const char* title;
    const char* placeholder;  ///< null if the kind takes no text
};

// In the order of `Kind`.
constexpr std::array<KindWords, 6> kKinds{{
    {"Default", nullptr},
    {"Random", "low, high"},
    {"Ramp", "first, last"},
    {"Edge values", nullptr},
    {"Typed", "1, 2.5, inf"},
    {"File", ".npy, .npz or .pb"},
}};

const KindWords& wordsFor(Kind kind) { return kKinds[static_cast<std::size_t>(kind)]; }

QString valuesText(const Feed& feed, const TensorRecipe& recipe) {
    if (recipe.kind == Kind::Own) return feed.hasOwnValues ? "Its own" : "Random";
    return QString(wordsFor(recipe.kind).title) + (recipe.text.empty() ? "" : ": " + lineOf(recipe.text));
}

/// Tries the recipe on a small tensor, so that a slip shows as it is typed.
QString problemWith(const TensorRecipe& recipe, const Feed& feed) {
    constexpr std::int64_t kMostTried = 1 << 16;
    const Shape shape = resolved(feed.type.shape, {});
    const bool small = shape.elements().value_or(kMostTried) < kMostTried;
    if (recipe.kind == Kind::File || recipe.text.empty() || runDType(feed.type.dtype) == DType::Unknown) return {};
    try {
        makeSample(recipe,
                   {feed.name, runDType(feed.type.dtype), small && recipe.kind == Kind::Typed ? shape : Shape{0}});
        return {};
    } catch (const Error& error) {
        return toQString(error.diagnostic().cause + ". " + error.diagnostic().hint);
    }
}

}  // namespace

FeedEditor::FeedEditor(Activity& activity)
    : m_table(new DataTable(activity, "runFeeds")),
      m_kind(new QComboBox),
      m_text(new QLineEdit),
      m_browse(new QToolButton),
      m_seed(new QSpinBox),
      m_problem(new TextLabel) {
    m_table->setEmptyText("These ops read no tensor.");
    m_kind->setObjectName("runFeedKind");
    m_kind->setAccessibleName("Values");
    m_kind->setToolTip("By default a tensor has the file's own values, or random ones");
    for (const KindWords& kind : kKinds) m_kind->addItem(kind.title);
    m_text->setObjectName("runFeedText");
    m_text->setAccessibleName("Range, numbers or file");
    m_text->setMaxLength(1 << 20);
    m_browse->setText("…");
    m_browse->setAccessibleName("Choose a tensor file");
    m_seed->setObjectName("runSeed");
    m_seed->setAccessibleName("Seed");
    m_seed->setRange(0, 9999);
    m_seed->setValue(1);
    m_seed->setPrefix("Seed ");
    m_problem->setObjectName("runFeedProblem");

    QBoxLayout* row = newRow();
    row->addWidget(m_kind);
    row->addWidget(m_text, 1);
    row->addWidget(m_browse);
    row->addWidget(m_seed);
    QBoxLayout* column = newColumn(this);
    column->addWidget(m_table, 1);
    column->addLayout(row);
    column->addWidget(m_problem);

    connect(m_table, &DataTable::rowChosen, this, [this](std::size_t chosen) {
        m_chosen = chosen;
        showChosen();
    });
    connect(m_kind, &QComboBox::activated, this, [this] {
        m_text->clear();
        takeEdit();
    });
    connect(m_text, &QLineEdit::textEdited, this, &FeedEditor::takeEdit);
    connect(m_text, &QLineEdit::returnPressed, this, &FeedEditor::submitted);
    connect(m_browse, &QToolButton::clicked, this, &FeedEditor::browse);
    connect(m_seed, &QSpinBox::valueChanged, this, &FeedEditor::changed);
}

void FeedEditor::present(std::vector<Feed> feeds) {
    m_feeds = std::make_shared<const std::vector<Feed>>(std::move(feeds));
    if (m_chosen >= m_feeds->size()) m_chosen = 0;
    showTable();
    showChosen();
}

void FeedEditor::forget() {
    m_recipes.clear();
    present({});
}

void FeedEditor::choose(const RunRequest& request) {
    for (const auto& [name, recipe] : request.recipes) m_recipes[name] = recipe;
    showTable();
    showChosen();
}

void FeedEditor::fill(RunRequest& request) const {
    request.seed = m_seed->value();
    request.recipes = m_recipes;
}

const Feed* FeedEditor::chosenFeed() const { return m_chosen < m_feeds->size() ? &(*m_feeds)[m_chosen] : nullptr; }

void FeedEditor::showTable() {
    m_table->present(
        {{"Tensor", 10, 2}, {"Type", 14, 2}, {"Values", 10, 1}}, m_feeds->size(),
        [feeds = m_feeds, recipes = m_recipes](std::size_t row, int column) -> TableCell {
            const Feed& feed = (*feeds)[row];
            const auto recipe = recipes.find(feed.name);
            if (column == 0)
                return {.text = lineOf(feed.name), .faded = feed.kind != NodeKind::Input && feed.kind != NodeKind::Op};
            if (column == 1)
                return {.text = lineOf(shortNameOf(feed.type.dtype)) + " " + lineOf(toText(feed.type.shape)),
                        .mono = true};
            return {.text = valuesText(feed, recipe == recipes.end() ? TensorRecipe() : recipe->second)};
        });
    if (chosenFeed()) m_table->choose(m_chosen);
}

void FeedEditor::showChosen() {
    const Feed* feed = chosenFeed();
    const TensorRecipe recipe = feed && m_recipes.contains(feed->name) ? m_recipes.at(feed->name) : TensorRecipe();
    const char* placeholder = wordsFor(recipe.kind).placeholder;
    m_kind->setEnabled(feed != nullptr);
    m_kind->setCurrentIndex(static_cast<int>(recipe.kind));
    m_text->setEnabled(placeholder != nullptr);
    m_text->setPlaceholderText(placeholder);
    if (m_text->text() != toQString(recipe.text)) m_text->setText(toQString(recipe.text));
    m_browse->setVisible(recipe.kind == Kind::File);
    m_problem->say(feed ? problemWith(recipe, *feed) : QString());
}

void FeedEditor::takeEdit() {
    const Feed* feed = chosenFeed();
    if (!feed) return;
    m_recipes[feed->name] = {static_cast<Kind>(m_kind->currentIndex()), m_text->text().toStdString()};
    showTable();
    showChosen();
    emit changed();
}

void FeedEditor::browse() {
    askForFile(*this, "Choose a Tensor", "Tensors (*.npy *.npz *.pb);;All files (*)",
               [this](const std::filesystem::path& path) {
                   m_text->setText(pathText(path));
                   takeEdit();
               });
}

}  // namespace kernelscope
