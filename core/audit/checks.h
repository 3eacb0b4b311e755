#pragma once

#include "core/audit/checked_record.h"
#include "core/audit/survey.h"

/// The functions behind the registry. Several checks share one where they differ only in which is running.
namespace rl::checks {

// file_checks.cpp
void damagedRecord(CheckedRecord& record);
void oversizedRecord(CheckedRecord& record);
void unparsableRecord(CheckedRecord& record);
void fileNotices(const DatasetSurvey& survey, SurveyResult& result);

// feature_checks.cpp
void wrongTypes(const DatasetSurvey& survey, SurveyResult& result);
std::string wordWrongType(const CheckedRecord& record, const Finding& finding, const Norms& norms);
void missingFeatures(const DatasetSurvey& survey, SurveyResult& result);
std::string wordMissingFeature(const CheckedRecord& record, const Finding& finding, const Norms& norms);
void unevenLists(CheckedRecord& record);
void textualSourceId(CheckedRecord& record);

// box_checks.cpp
void boxesInPixels(CheckedRecord& record);
void faultyBoxes(CheckedRecord& record);
void overlappingBoxes(CheckedRecord& record);
void noBoxes(CheckedRecord& record);
void tooManyBoxes(CheckedRecord& record);

// box_survey.cpp
void outlyingBoxes(const DatasetSurvey& survey, SurveyResult& result);
std::string wordOutlyingBox(const CheckedRecord& record, const Finding& finding, const Norms& norms);

// label_checks.cpp
void faultyClasses(CheckedRecord& record);
void invalidLabelMaps(const DatasetSurvey& survey, SurveyResult& result);
void similarNames(const DatasetSurvey& survey, SurveyResult& result);
void rareClasses(const DatasetSurvey& survey, SurveyResult& result);

// label_pairing.cpp
void oddPairings(const DatasetSurvey& survey, SurveyResult& result);
std::string wordOddPairing(const CheckedRecord& record, const Finding& finding, const Norms& norms);

// image_checks.cpp
void missingImage(CheckedRecord& record);
void undecodableImage(CheckedRecord& record);
void oversizedImage(CheckedRecord& record);
void wrongImageSize(CheckedRecord& record);
void wrongImageFormat(CheckedRecord& record);
void rotatedImage(CheckedRecord& record);
void faultyMasks(CheckedRecord& record);
void wrongDigest(CheckedRecord& record);
void darkImage(CheckedRecord& record);
void lightImage(CheckedRecord& record);
void blurryImage(CheckedRecord& record);
void oddChannels(const DatasetSurvey& survey, SurveyResult& result);
std::string wordOddChannels(const CheckedRecord& record, const Finding& finding, const Norms& norms);

// duplicate_checks.cpp
void repeatedNames(const DatasetSurvey& survey, SurveyResult& result);
void repeatedImages(const DatasetSurvey& survey, SurveyResult& result);
void leakedImages(const DatasetSurvey& survey, SurveyResult& result);
std::string wordRepeat(const CheckedRecord& record, const Finding& finding, const Norms& norms);

}  // namespace rl::checks
