// Says how the result of a run differs from the serial one, leaving out what differs between serial runs too.
#pragma once

#include "detector/cli/schedules/trials.h"

#include <map>
#include <memory>

namespace spawnsan::cli {

/// Such as "exits with status 1".
std::string describeEnding(const Trial &trial);

class Comparison {
public:
  /// What a run comes to. Two runs have the same result if these are equal.
  struct Result {
    std::string ending;
    std::vector<std::vector<std::string>> texts; ///< The lines of stdout, stderr and each watched file.

    friend bool operator==(const Result &, const Result &) = default;
  };

  /// Throws std::runtime_error if a pattern is malformed.
  explicit Comparison(const witness::Subject &subject);
  ~Comparison();

  /// Runs the serial schedule twice. Throws std::runtime_error if those runs do not end alike.
  void learnSerialResult(Trials &trials);
  /// The same from two such runs, the second with skewed clocks.
  void learnSerialResult(const Trial &trial, const Trial &skewed);

  [[nodiscard]] Result resultOf(const Trial &trial) const;
  [[nodiscard]] const Result &serial() const { return serial_; }
  [[nodiscard]] const std::string &serialOutput() const { return serialOutput_; }

  /// A few printable lines for each part that is not as in the serial run.
  [[nodiscard]] std::vector<std::string> differences(const Result &result) const;
  /// What is left out without the user's asking.
  [[nodiscard]] std::vector<std::string> notes() const;

private:
  struct Patterns;
  /// The words of a line and what separates them, with no value where the serial runs differ.
  using Stencil = std::vector<std::optional<std::string>>;
  struct Text {
    std::string name;
    bool variesInLength = false;
    std::map<std::size_t, Stencil> varyingLines{};
  };

  static Stencil stencilOf(std::string_view first, std::string_view second);
  static std::string masked(std::string_view line, const Stencil &stencil);
  [[nodiscard]] std::vector<std::string> linesOf(const std::optional<std::string> &bytes,
                                                 const Text &text) const;

  std::unique_ptr<Patterns> ignored_;
  std::vector<Text> texts_;
  Result serial_;
  std::string serialOutput_;
};

} // namespace spawnsan::cli
