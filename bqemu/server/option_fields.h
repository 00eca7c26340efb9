#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "bqemu/formats/document.h"

// The members of resources that are what SQL calls options.

namespace bqemu::server {

enum class FieldForm : uint8_t {
  kText,
  kEnum,
  kBool,
  kInt,
  kDaysInMillis,
  kMinutesInMillis,
  kMomentInMillis,
  kTexts,
  kPairs
};

double MillisPerUnit(FieldForm form);

struct OptionField {
  std::string_view option;
  std::string_view key;
  FieldForm form = FieldForm::kText;
  std::string_view within;  // The member that has it, unless the resource itself does.
};

std::span<const OptionField> DatasetFields();
std::span<const OptionField> TableFields();
std::span<const OptionField> RoutineFields();
std::span<const OptionField> FileFields();  // Of a load job and of an external table.

// As a patch does: a missing member changes nothing, and a null one clears.
void ReadFields(const Document& resource, std::span<const OptionField> fields,
                OptionValues& options);

// Clears the options that these fields stand for.
void ClearFields(std::span<const OptionField> fields, OptionValues& options);

ObjectName ReadReference(const Document& reference, const std::string& project);

// The partitioning and clustering of a table, or of a job's destination.
void ReadLayout(const Document& resource, TableInfo& table);

}  // namespace bqemu::server
