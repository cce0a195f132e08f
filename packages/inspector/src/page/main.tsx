import 'uplot/dist/uPlot.min.css';
import './styles/base.css';
import './styles/bytes.css';
import './styles/capture.css';
import './styles/fabric.css';
import './styles/run.css';
import { render } from 'preact';
import { App } from './app.js';

const content = JSON.parse(document.getElementById('content')!.textContent);
render(<App content={content} />, document.body.appendChild(document.createElement('div')));
