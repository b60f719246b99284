// The page links its styles; the report, which is one file, imports them as text.
declare module "*.css" {
  const text: string;
  export default text;
}
