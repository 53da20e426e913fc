#include "detector/cli/running/inbox.h"
#include "detector/process/channel/outbox.h"

#include <fstream>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>

namespace spawnsan::channel {
namespace {
using cli::Delivery;
using cli::Inbox;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Topic kTopic{"test", "SPAWNSAN_TEST_DIR"};

TEST(Channel, NobodyListens) {
  errno = EDOM;
  EXPECT_EQ(Outbox::connect(kTopic), nullptr);
  EXPECT_EQ(errno, EDOM);
}

TEST(Channel, CarriesMoreThanTheFirstMappingHolds) {
  const std::string settings(3 << 20, 's');
  const std::string record = std::string(5 << 20, 'r') + '\n';
  Inbox inbox(kTopic, settings);
  static Outbox *outbox = Outbox::connect(kTopic); // It is never freed.
  ASSERT_NE(outbox, nullptr);
  EXPECT_TRUE(outbox->settings() == settings);
  outbox->send(outbox->addWriter(), record);
  const Delivery delivery = inbox.read();
  ASSERT_EQ(delivery.processes.size(), 1);
  EXPECT_TRUE(delivery.processes[0].records == std::vector{record});
  EXPECT_TRUE(delivery.processes[0].mayBeRunning);
}

TEST(Channel, KeepsForkedWritersApartAndInOrder) {
  constexpr int kWriters = 4;
  std::vector<std::string> records(5000);
  for (std::size_t index = 0; index < records.size(); ++index) records[index] = std::to_string(index) + '\n';
  Inbox inbox(kTopic);
  static Outbox *outbox = Outbox::connect(kTopic); // It is never freed.
  ASSERT_NE(outbox, nullptr);
  for (int child = 0; child < kWriters; ++child) {
    if (fork() != 0) continue;
    const Outbox::Writer writer = outbox->addWriter();
    for (const std::string &record : records) outbox->send(writer, record);
    _exit(0);
  }
  while (wait(nullptr) > 0) continue;
  const Delivery delivery = inbox.read();
  EXPECT_THAT(delivery.losses, IsEmpty());
  ASSERT_EQ(delivery.processes.size(), kWriters);
  for (const Delivery::Process &process : delivery.processes) EXPECT_EQ(process.records, records);
}

TEST(Channel, AFullLogIsALoss) {
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit small{4096, original.rlim_max};
  Inbox inbox(kTopic);
  setrlimit(RLIMIT_FSIZE, &small);
  static Outbox *outbox = Outbox::connect(kTopic); // It is never freed.
  setrlimit(RLIMIT_FSIZE, &original);
  ASSERT_NE(outbox, nullptr);
  const Outbox::Writer writer = outbox->addWriter();
  outbox->send(writer, "fits\n");
  outbox->send(writer, std::string(8192, 'r') + '\n');
  const Delivery delivery = inbox.read();
  EXPECT_THAT(delivery.processes.at(0).records, ElementsAre("fits\n"));
  EXPECT_THAT(delivery.losses, ElementsAre(HasSubstr("could not hand over all")));
}

TEST(Channel, AProcessThatOnlyConnectsIsALoss) {
  Inbox inbox(kTopic);
  ASSERT_TRUE(Address(kTopic, directoryOf(kTopic)).connect());
  EXPECT_THAT(inbox.read().losses, ElementsAre(HasSubstr("start-up")));
}

TEST(Channel, AFileFromAnOlderRuntimeIsALoss) {
  Inbox inbox(kTopic);
  std::ofstream(directoryOf(kTopic) + "/journal") << "{}\n";
  EXPECT_THAT(inbox.read().losses, ElementsAre(HasSubstr("another version")));
}

TEST(SharedLog, ATornEntryCostsNoOther) {
  using namespace std::string_view_literals;
  constexpr std::string_view kEntries = "\n0 first\n\n0 to\0\0\0\n1 whole\n\0\0\0rn\n\0\0\0\0\n1 last\n"sv;
  const cli::SharedLog log("");
  const LogHeader header{kLargestLog, 0, sizeof header + kEntries.size(), 2, 0};
  ASSERT_GT(pwrite(log.descriptor().get(), &header, sizeof header, 0), 0);
  ASSERT_GT(pwrite(log.descriptor().get(), kEntries.data(), kEntries.size(), sizeof header), 0);
  EXPECT_THAT(log.read().writers, ElementsAre(ElementsAre("first\n"), ElementsAre("whole\n", "last\n")));
}

} // namespace
} // namespace spawnsan::channel
