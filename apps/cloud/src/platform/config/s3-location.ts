// What S3_URL says: https://KEY:SECRET@HOST/BUCKET/PREFIX?region=REGION&style=path
export interface S3Location {
  /** The bucket's own address, with no credentials and no trailing slash. */
  bucketUrl: string;
  /** Empty, or ends in a slash. */
  prefix: string;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
}

const FORM =
  "S3_URL must look like https://KEY:SECRET@HOST/BUCKET/PREFIX?region=REGION, " +
  "with any / ? # % or @ in the secret percent-encoded.";
/** Such names read the same in an address, a signature and a listing. */
const PLAIN_NAME = /^[\w.-]+$/;
const DEFAULT_REGION = "us-east-1";

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new Error(FORM);
  }
}

/** Errors never repeat the value, which holds a secret. */
export function parseS3Url(value: string): S3Location {
  const url = URL.parse(value);
  const [bucket, ...folders] = url?.pathname.split("/").filter(Boolean) ?? [];
  if (!url || !["https:", "http:"].includes(url.protocol) || !url.username || !url.password || url.hash || !bucket) {
    throw new Error(FORM);
  }
  if (![bucket, ...folders].every((name) => PLAIN_NAME.test(name))) {
    throw new Error("S3_URL may have only letters, digits, dots, hyphens and underscores in its bucket and prefix.");
  }
  const { region, style = "path", ...others } = Object.fromEntries(url.searchParams);
  if (Object.keys(others).length > 0 || !["path", "host"].includes(style)) {
    throw new Error("S3_URL takes only region=REGION and style=path or style=host after its question mark.");
  }
  return {
    bucketUrl: style === "host" ? `${url.protocol}//${bucket}.${url.host}` : `${url.origin}/${bucket}`,
    prefix: folders.map((folder) => `${folder}/`).join(""),
    region: region || DEFAULT_REGION,
    accessKeyId: decode(url.username),
    secretAccessKey: decode(url.password),
  };
}
