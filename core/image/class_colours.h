#pragma once

#include <QColor>
#include <QHash>
#include <QString>

namespace rl {

/// The colour of each class, by name. Classes added first get the most distinct colours, and keep them.
class ClassColours {
 public:
  /// Does nothing if the class has a colour already.
  void add(const QString& name);
  void set(const QString& name, QColor colour) { colours_[name] = colour; }
  /// The colour that the class added as this one, from 0, would get.
  void setNumber(const QString& name, std::size_t number);
  bool has(const QString& name) const { return colours_.contains(name); }

  /// A class that was never added gets a colour from its name.
  QColor operator[](const QString& name) const;
  bool operator==(const ClassColours&) const = default;

 private:
  QHash<QString, QColor> colours_;
  std::size_t added_ = 0;
};

/// Black or white, whichever reads better on `background`.
QColor inkOn(QColor background);

}  // namespace rl
