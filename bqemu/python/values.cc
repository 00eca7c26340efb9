#include "bqemu/python/values.h"

#include <datetime.h>

#include "bqemu/formats/row_writers.h"
#include "bqemu/types/calendar.h"

namespace bqemu::python {
namespace {

namespace py = pybind11;
using enum TypeKind;

py::object Own(PyObject* made) {
  if (made == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(made);
}

py::object TimeObject(TypeKind kind, int64_t cell) {
  const Datetime moment = kind == kDate ? Combine(Date{cell}) : Datetime{cell};
  const auto [year, month, day] = Split(DateOf(moment));
  if (kind == kDate) return Own(PyDate_FromDate(year, month, day));
  const auto seconds = static_cast<int>(TimeOf(moment).micros / kMicrosPerSecond);
  const auto micros = static_cast<int>(TimeOf(moment).micros % kMicrosPerSecond);
  if (kind == kTime)
    return Own(PyTime_FromTime(seconds / 3600, seconds / 60 % 60, seconds % 60, micros));
  return Own(PyDateTimeAPI->DateTime_FromDateAndTime(
      year, month, day, seconds / 3600, seconds / 60 % 60, seconds % 60, micros,
      kind == kTimestamp ? PyDateTime_TimeZone_UTC : Py_None, PyDateTimeAPI->DateTimeType));
}

py::object CellObject(const Column& column, size_t row, const py::dict& hooks) {
  if (column.IsNull(row)) return py::none();
  const Type& type = column.type();
  switch (type.kind()) {
    case kBool:
      return py::bool_(column.Get<bool>(row));
    case kInt64:
      return py::int_(column.Get<int64_t>(row));
    case kFloat64:
      return py::float_(column.Get<double>(row));
    case kString:
      return py::str(column.GetText(row));
    case kBytes:
      return py::bytes(column.GetText(row));
    case kNumeric:
    case kBigNumeric:
      return hooks["decimal"](column.GetValue(row).ToString());
    case kJson:
      return hooks["json"](py::str(column.GetText(row)));
    case kInterval: {
      const auto [months, days, micros] = column.Get<Interval>(row);
      return hooks["interval"](months, days, micros);
    }
    case kRange: {
      const auto [start, end] = column.Get<Range>(row);
      const auto bound = [&](int64_t cell, int64_t open) {
        return cell == open ? py::none() : TimeObject(type.element().kind(), cell);
      };
      return hooks["range"](bound(start, Range::kUnboundedStart), bound(end, Range::kUnboundedEnd));
    }
    case kArray: {
      const ArrayCell run = column.Get<ArrayCell>(row);
      py::list elements(run.length);
      for (size_t i = 0; i < run.length; ++i)
        elements[i] = CellObject(column.elements(), run.offset + i, hooks);
      return elements;
    }
    case kStruct: {
      py::dict fields;
      for (size_t i = 0; i < type.fields().size(); ++i)
        fields[py::str(type.fields()[i].name)] =
            CellObject(column.field_slots()[i], column.Slot(row), hooks);
      return fields;
    }
    default:
      return TimeObject(type.kind(), column.Get<int64_t>(row));
  }
}

}  // namespace

py::list RowsAsTuples(const Result& result, const py::dict& hooks) {
  if (PyDateTimeAPI == nullptr) PyDateTime_IMPORT;
  py::list rows;
  for (const Batch& batch :
       result.has_rows() ? std::span(result.row_set()->batches) : std::span<const Batch>()) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    for (size_t row = 0; row < batch.size; ++row) {
      py::tuple cells(batch.columns.size());
      for (size_t c = 0; c < batch.columns.size(); ++c)
        PyTuple_SET_ITEM(cells.ptr(), c, CellObject(batch.columns[c], row, hooks).release().ptr());
      rows.append(std::move(cells));
    }
  }
  return rows;
}

}  // namespace bqemu::python
