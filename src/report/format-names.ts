/** The formats that every judging command takes. */
export const COMMON_FORMATS = ["text", "json", "sarif", "junit", "markdown", "github", "html"] as const;

export type CommonFormat = (typeof COMMON_FORMATS)[number];
export type Format = CommonFormat | "json-alpha1";
