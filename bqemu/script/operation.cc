#include "bqemu/script/operation.h"

#include "bqemu/base/literal_text.h"
#include "bqemu/syntax/parse.h"

namespace bqemu {

Outcome RunOperation(SessionState& session, const Cancellation* cancellation,
                     absl::FunctionRef<void(const StatementContext&, Outcome&)> body) {
  const DatabaseState& database = session.database();
  const MemoryPool::Scope memory(&database.memory);
  const JobOptions options{database.run, nullptr, cancellation, database.timeout};
  Job job(session, options, std::make_shared<const ast::Script>());
  job.RunStatement(true, body);
  return job.Finish();
}

ObjectName QualifyTable(std::string_view path, SessionState& session) {
  try {
    const bool is_quoted = path.contains('`');
    return session.workspace().ResolveTable(
        ParseObjectName(is_quoted ? std::string(path) : QuotedIdentifier(path)), session.defaults);
  } catch (const Error& error) {
    Throw(Reason::kInvalid, error.message());
  }
}

}  // namespace bqemu
