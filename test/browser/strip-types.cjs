// A webpack loader that does the job of ts-loader.
module.exports = async function stripTypes(text) {
  const { transformSync } = await import('oxc-transform');
  return transformSync(this.resourcePath, text).code;
};
