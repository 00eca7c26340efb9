#include "bqemu/script/operation.h"

#include "bqemu/base/literal_text.h"
#include "bqemu/syntax/parse.h"

namespace bqemu {

Outcome RunOperation(const std::shared_ptr<DatabaseState>& database, const Cancellation* cancellation,
                     absl::FunctionRef<void(const StatementContext&, Outcome&)> body) {
  const MemoryPool::Scope memory(&database->memory);
  SessionState session(database, std::nullopt);
  const JobOptions options{database->run, nullptr, cancellation, database->timeout};
  Job job(session, options, std::make_shared<const ast::Script>());
  job.RunStatement(true, body);
  return job.Finish();
}

ObjectName QualifyTable(std::string_view path, const NameDefaults& defaults) {
  try {
    const bool is_quoted = path.find('`') != path.npos;
    return QualifyObject(ParseObjectName(is_quoted ? std::string(path) : QuotedIdentifier(path)), defaults);
  } catch (const Error& error) {
    Throw(Reason::kInvalid, error.message());
  }
}

}  // namespace bqemu
