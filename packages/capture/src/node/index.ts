export { gunzipped, gzipping } from './gzip.js';
