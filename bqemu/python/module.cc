#include <chrono>
#include <memory>
#include <mutex>
#include <sstream>
#include <tuple>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "bqemu/cli/command_line.h"
#include "bqemu/formats/arrow.h"
#include "bqemu/formats/row_reader.h"
#include "bqemu/formats/row_writers.h"
#include "bqemu/formats/schema_json.h"
#include "bqemu/formats/value_reader.h"
#include "bqemu/python/blocking.h"
#include "bqemu/python/values.h"
#include "bqemu/server/http_server.h"
#include "bqemu/testing/row_diff.h"
#include "bqemu/testing/test_file.h"

// bqemu._native: a thin layer, which the package's Python files make pleasant.

namespace bqemu::python {
namespace {

namespace py = pybind11;
using DatabasePtr = std::shared_ptr<Database>;
using Parameters =
    std::vector<std::tuple<std::string, std::string, std::string>>;  // A name, a type and JSON.

constexpr const char* kStreamCapsule = "arrow_array_stream";

ArrowArrayStream TakeStream(const py::object& capsule) {
  auto* stream =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (stream == nullptr) throw py::error_already_set();
  if (stream->release == nullptr) throw py::value_error("This Arrow stream has been read already");
  return std::exchange(*stream, {});
}

py::capsule StreamOf(const Result& result) {
  return py::capsule(
      new ArrowArrayStream(ExportArrow(result.has_rows() ? *result.row_set() : RowSet())),
      kStreamCapsule, [](void* pointer) {
        const std::unique_ptr<ArrowArrayStream> stream(static_cast<ArrowArrayStream*>(pointer));
        if (stream->release != nullptr) stream->release(stream.get());
      });
}

void ReadParquet(std::string_view bytes, ArrowArrayStream* stream) {
  const py::gil_scoped_acquire acquire;
  try {
    *stream =
        TakeStream(py::module_::import("bqemu._arrow").attr("read_parquet")(py::bytes(bytes)));
  } catch (const py::error_already_set& error) {
    FailAs(Reason::kInvalid, "Cannot read the Parquet file: %s",
           std::string(py::str(error.value())));
  }
}

Options MakeOptions(std::string project, std::string dataset, const std::optional<std::string>& now,
                    std::optional<uint64_t> seed, size_t threads, size_t memory_limit,
                    std::optional<double> timeout, std::optional<uint64_t> shuffle,
                    std::string data_directory) {
  Options options{.project = std::move(project),
                  .dataset = std::move(dataset),
                  .seed = seed,
                  .threads = threads,
                  .memory_limit = memory_limit,
                  .shuffle = shuffle,
                  .files = {std::move(data_directory), ReadParquet}};
  if (now)
    options.now =
        Check(Guarded([&] { return ReadScalar(*now, TypeKind::kTimestamp).as_timestamp(); }));
  if (timeout)
    options.timeout = std::chrono::duration_cast<std::chrono::nanoseconds>(
        std::chrono::duration<double>(std::min(*timeout, 1e9)));
  return options;
}

template <typename Runner>
Result Run(Runner& runner, const std::string& sql, const Parameters& parameters, bool dry_run,
           std::optional<int64_t> maximum_bytes_billed) {
  QueryOptions options{.dry_run = dry_run, .maximum_bytes_billed = maximum_bytes_billed};
  for (const auto& parameter : parameters) {
    options.parameters.emplace_back(
        std::get<0>(parameter), Check(Guarded([&] {
          return ReadValue(Document::ParseJson({"A parameter", std::get<2>(parameter)}),
                           ReadType(std::get<1>(parameter)));
        })));
  }
  return Interruptibly([&](const Cancellation* cancellation) {
    options.cancellation = cancellation;
    return runner.Run(sql, options);
  });
}

// Python's threads may share one.
struct LockedSession {
  explicit LockedSession(Database& database) : session(database) {}

  absl::StatusOr<Result> Run(std::string_view sql, const QueryOptions& options) {
    const std::lock_guard lock(mutex);
    return session.Run(sql, options);
  }

  std::mutex mutex;
  Session session;
};

template <typename Load>
int64_t CountLoaded(Database& database, Load load) {
  return Interruptibly([&](const Cancellation* cancellation) {
           return load(database.loader().CancelledBy(cancellation));
         })
      .statistics()
      .dml->inserted;
}

// `schema` is JSON, and serves only if there is no such table.
int64_t LoadRows(Database& database, const std::string& table, const std::string& rows,
                 const std::string& schema) {
  Destination destination = Check(database.loader().Prepare(table));
  if (!schema.empty())
    destination.table.schema =
        Check(Guarded([&] { return ReadSchema(Document::ParseJson({"The schema", schema})); }));
  return CountLoaded(database, [&](Loader loader) {
    return loader.Load(destination, [&](const ReadRequest& request) {
      return ReadRows({{"rows", rows}}, {.format = FileFormat::kJson}, request);
    });
  });
}

py::dict StatisticsOf(const Result& result) {
  using namespace py::literals;  // NOLINT(google-build-using-namespace)
  const Statistics& statistics = result.statistics();
  const DmlStatistics dml = statistics.dml.value_or(DmlStatistics());
  return py::dict(
      "statement_type"_a = statistics.statement_type,
      "bytes_processed"_a = statistics.bytes_processed, "bytes_billed"_a = statistics.bytes_billed,
      "partitions_read"_a = statistics.partitions_read,
      "partitions_rewritten"_a = statistics.partitions_rewritten, "rows_inserted"_a = dml.inserted,
      "rows_updated"_a = dml.updated, "rows_deleted"_a = dml.deleted,
      "seconds"_a = std::chrono::duration<double>(statistics.elapsed).count());
}

// Its threads may need the GIL to finish, for Parquet.
template <typename Threaded>
struct DeleteWithoutGil {
  void operator()(Threaded* threaded) const {
    const py::gil_scoped_release release;
    delete threaded;
  }
};

template <typename Threaded>
using ThreadedClass = py::class_<Threaded, std::unique_ptr<Threaded, DeleteWithoutGil<Threaded>>>;

struct Tests {
  explicit Tests(const std::string& path)
      : file(Check(testing::TestFile::Read(path, base, settings))) {}

  Database base;
  testing::TestSettings settings{.options = {.files = {"", ReadParquet}}};
  testing::TestFile file;
};

void BindResult(py::module_& module) {
  py::class_<Result>(module, "Result")
      .def("__len__", &Result::row_count)
      .def("schema",
           [](const Result& result) {
             std::vector<std::pair<std::string, std::string>> columns;
             for (const Field& field : result.schema())
               columns.emplace_back(field.name, field.type.ToString());
             return columns;
           })
      .def("tuples", RowsAsTuples)
      .def("statistics", StatisticsOf)
      .def("arrow_stream", StreamOf)
      .def("text",
           [](const Result& result) {
             std::ostringstream out;
             if (result.has_rows()) WriteShortTable(out, *result.row_set(), 20, 60);
             return out.str();
           })
      .def("diff", [](const Result& result, std::string name, std::string text, bool ordered,
                      std::vector<std::string> ignored, double tolerance) {
        return Check(testing::DiffRows(result, {std::move(name), std::move(text)},
                                       {ordered, std::move(ignored), tolerance}));
      });
}

void BindDatabase(py::module_& module) {
  py::class_<Options>(module, "Options").def(py::init(&MakeOptions));
  py::class_<Database, DatabasePtr>(module, "Database")
      .def(py::init<const Options&>())
      .def("run", Run<Database>)
      .def("fork", [](const Database& database) { return database.Fork(); })
      .def("column_types",
           [](Database& database, const std::string& table) {
             const Metadata metadata = database.metadata();
             std::map<std::string, std::string> types;
             const TableInfo info =
                 metadata.GetTable(Check(metadata.Qualify(table))).value_or(TableInfo());
             for (const ColumnInfo& column : info.schema)
               types[column.name] = column.type.WithoutParameters().ToString();
             return types;
           })
      .def("table",
           [](Database& database, const std::string& table) {
             const ObjectName name = Check(database.metadata().Qualify(table));
             return Interruptibly(
                 [&](const Cancellation*) { return testing::ReadAllRows(database, name); });
           })
      .def("load_file",
           [](Database& database, const std::string& table, const std::string& path,
              const std::string& encoding, std::optional<bool> day_first,
              std::optional<char> decimal_mark, std::optional<size_t> header_row) {
             const ReadOptions options{.encoding = encoding,
                                       .day_first = day_first,
                                       .decimal_mark = decimal_mark,
                                       .leading_rows = header_row};
             return CountLoaded(
                 database, [&](Loader loader) { return loader.LoadFile(table, path, options); });
           })
      .def("load_rows", LoadRows)
      .def("load_arrow",
           [](Database& database, const std::string& table, const py::object& capsule) {
             ArrowArrayStream stream = TakeStream(capsule);
             return CountLoaded(database,
                                [&](Loader loader) { return loader.LoadArrow(table, stream); });
           });
  py::class_<LockedSession>(module, "Session")
      .def(py::init<Database&>())
      .def("run", Run<LockedSession>);
}

void BindServer(py::module_& module) {
  ThreadedClass<server::Service>(module, "Service")
      .def(py::init<DatabasePtr, std::string>())
      .def("handle", [](server::Service& service, std::string method, std::string target,
                        std::map<std::string, std::string, std::less<>> headers, std::string body) {
        server::Response response;
        {
          const CtrlC ctrl_c;
          const py::gil_scoped_release release;
          response = service.Handle({std::move(method), std::move(target), std::move(headers),
                                     std::move(body), ctrl_c.cancellation()});
        }
        return py::make_tuple(response.status, response.headers, py::bytes(response.body));
      });
  ThreadedClass<server::HttpServer>(module, "HttpServer")
      .def(py::init<server::Service&, std::string, uint16_t>(), py::keep_alive<1, 2>())
      .def("url", &server::HttpServer::url);
}

void BindTools(py::module_& module) {
  py::class_<Tests>(module, "TestFile")
      .def(py::init<std::string>())
      .def("tests",
           [](const Tests& tests) {
             std::vector<std::pair<std::string, size_t>> all;
             for (size_t i = 0; i < tests.file.size(); ++i)
               all.emplace_back(tests.file.name(i), tests.file.line(i));
             return all;
           })
      .def("run", [](Tests& tests, size_t index, size_t shuffles) {
        tests.settings.shuffles = shuffles;
        return Interruptibly([&](const Cancellation* cancellation) -> absl::StatusOr<std::string> {
          tests.settings.cancellation = cancellation;
          return tests.file.Run(index).failure;
        });
      });
  module.def("main", [](const std::vector<std::string>& arguments) {
    const py::gil_scoped_release release;
    return cli::Main(arguments, ReadParquet);
  });
}

}  // namespace
}  // namespace bqemu::python

PYBIND11_MODULE(_native, module) {
  module.attr("VERSION") = BQEMU_VERSION;
  bqemu::python::BindResult(module);
  bqemu::python::BindDatabase(module);
  bqemu::python::BindServer(module);
  bqemu::python::BindTools(module);
}
