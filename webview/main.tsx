import { render } from 'preact';
import { App } from './app';
import { connect } from './store';
import './styles/main.css';

connect();
render(<App />, document.body.appendChild(document.createElement('main')));
