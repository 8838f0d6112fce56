<script setup lang="ts">
import { ref } from "vue";
import { links, shortcuts } from "../data";
import AppButton from "./AppButton.vue";

const navOpen = ref(false);
const menuOpen = ref(false);
</script>

<template>
  <header class="header">
    <div class="container bar">
      <RouterLink to="/" class="brand"><img src="../assets/logo.svg" alt="" width="28" />[[ words.brand ]]</RouterLink>
      <nav class="nav" :class="{ open: navOpen }">
        <RouterLink v-for="{ to, label } in links" :key="to" :to="to" @click="navOpen = false">{{ label }}</RouterLink>
      </nav>
      <div class="account">
        <AppButton variant="outline" :aria-expanded="menuOpen" @click="menuOpen = !menuOpen">[[ words.account ]]</AppButton>
        <div v-if="menuOpen" class="menu">
          <button v-for="label in shortcuts" :key="label" @click="menuOpen = false">{{ label }}</button>
        </div>
      </div>
      <AppButton variant="outline" class="nav-toggle" aria-label="Toggle navigation" @click="navOpen = !navOpen">
        ≡
      </AppButton>
    </div>
  </header>
</template>

<style scoped>
[% include "shared/header.css" %]
</style>
