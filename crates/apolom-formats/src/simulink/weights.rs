//! Which parameters and parts are design, which only draw, and which every save rewrites.

use apolom_model::Weight;

const BLOCK_LAYOUT: &str = "ZOrder FontName FontSize FontWeight FontAngle ForegroundColor BackgroundColor DropShadow ShowName \
    HideAutomaticName NamePlacement NameLocation IconDisplay IconShape DisplayOption ShowPortLabels AttributesFormatString \
    ContentPreviewEnabled ShowPropagatedSignals WindowPosition ScopeFrameLocation WasSavedAsWebScope ScopeSpecificationString";
const BLOCK_STAMPS: &str =
    "LibraryVersion PropagatedSignals LibrarySourceProduct SourceProductName SourceProductBaseCode";
const LAYOUT: &str = "Location Open ZoomFactor ScreenColor ScrollbarOffset ToolBar StatusBar ReportName ShowPageBoundaries \
    PortBlocksUseCompactNotation Annotation Connector WindowsInfo BlockDefaults AnnotationDefaults LineDefaults SystemDefaults \
    MaskDefaults MaskParameterDefaults BdWindowsInfo SampleTimeColors SampleTimeAnnotations WideLines \
    LibraryLinkDisplay ShowLineDimensions ShowPortDataTypes ShowPortUnits ShowTestPointIcons ShowViewerIcons ShowStorageClass \
    ShowSignalResolutionIcons ShowLinearizationAnnotations ShowMarkup ShowDesignRanges ShowLoopsOnError SortedOrder \
    ExecutionContextIcon BlockNameDataTip BlockParametersDataTip BlockDescriptionStringDataTip BlockVariantConditionDataTip \
    BrowserShowLibraryLinks BrowserLookUnderMasks PortDataTypeDisplayFormat ConfigPrmDlgPosition CurrentDlgPage \
    Chart.Layout simulink/windowsInfo.xml \
    metadata/thumbnail.png simulink/ScheduleEditor.xml";
const LAYOUT_PREFIXES: [&str; 4] = ["Paper", "Tiled", "ModelBrowser", "ExtMode"];
/// What every save rewrites, and what Simulink derives from the design and caches.
const STAMPS: &str = "Name Version MdlSubVersion Created Creator UpdateHistory ModifiedByFormat LastModifiedBy \
    ModifiedDateFormat LastModifiedDate RTWModifiedTimeStamp ModelVersionFormat SavedCharacterEncoding LastSavedArchitecture \
    ModelUUID SLXCompressionType SaveDefaultBlockParams ModelReferenceVersion CopyOfModelName \
    GraphicalInterface DataLoggingOverride \
    ConfigurationManager SolverInfoToggleStatus IsAutoAppliedInSIP simulink/bddefaults.xml simulink/bddefaults.json simulink/ScheduleCore.xml";
const STAMP_PREFIXES: [&str; 3] = ["metadata/", "simulink/graphicalInterface", "simulink/configSetInfo"];

pub fn weigh(kind: &str, name: &str) -> Weight {
    // A mask's parameters have names of the user's choosing.
    let last_word = if name.starts_with("Mask.") { name } else { name.rsplit('.').next().unwrap_or(name) };
    let is_in = |list: &str| list.split_ascii_whitespace().any(|listed| listed == name || listed == last_word);
    if is_in(BLOCK_LAYOUT) {
        Weight::Layout
    } else if is_in(BLOCK_STAMPS) {
        Weight::Stamp
    } else if kind == "Reference" {
        // A link to a library holds its mask's parameters among its own.
        Weight::Design
    } else if is_in(LAYOUT) || LAYOUT_PREFIXES.iter().any(|prefix| last_word.starts_with(prefix)) {
        Weight::Layout
    } else if is_in(STAMPS) || STAMP_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        Weight::Stamp
    } else {
        Weight::Design
    }
}
