import "./microphone.js";
import "./photo.js";
