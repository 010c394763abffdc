# The concurrent collector's own folder, copied beside this file, as a plugin.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

find_package(gclab REQUIRED)
gclab_add_plugin(outside concurrent.cc)
