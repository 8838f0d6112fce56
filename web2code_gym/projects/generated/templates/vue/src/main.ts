import { createApp } from "vue";
import { createRouter, createWebHistory } from "vue-router";
import "./base.css";
import App from "./App.vue";
[% for each in routes | sort(attribute="label") %]
import [[ each.label ]] from "./pages/[[ each.label ]].vue";
[% endfor %]

const routes = [
[% for each in routes %]
  { path: "[[ each.path ]]", component: [[ each.label ]] },
[% endfor %]
];

createApp(App).use(createRouter({ history: createWebHistory(), routes })).mount("#app");
