#include "detector/span/csv.h"

#include <gtest/gtest.h>

namespace spawnsan::span {
namespace {

TEST(Csv, KeepsFormulasText) {
  EXPECT_EQ(csvText("=1+1"), "'=1+1");
  EXPECT_EQ(csvText(" @SUM(A1,\"B\")"), "\"' @SUM(A1,\"\"B\"\")\"");
  EXPECT_EQ(csvText("a;=1+1"), "\"a;=1+1\"");
}

TEST(Csv, LeavesOtherTextAlone) {
  EXPECT_EQ(csvText("n=1-2"), "n=1-2");
  EXPECT_EQ(csvText(""), "");
}

} // namespace
} // namespace spawnsan::span
